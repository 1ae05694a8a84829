#include "usage_files/usage_json.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "usage_files/cpu_counter.h"
#include "usage_files/headings.h"
#include "usage_files/saved_streams.h"
#include "usage_files/stray_rows.h"
#include "usage_files/unit_check.h"

namespace na::usage_files {
namespace {

using history::Trace;
using model::Resource;
using Metrics = std::set<std::string>;

/// Memory's usage counts the file cache too, so it stands in only where there is no working set.
Metrics usual_metrics(const Metrics& present, Resource resource) {
  const auto containing = [&](std::string_view part) {
    Metrics found;
    for (const std::string& metric : present) {
      if (metric.contains(part)) found.insert(metric);
    }
    return found;
  };
  if (resource == Resource::kCpu) return containing("cpu_usage");
  const Metrics working_set = containing("memory_working_set");
  return working_set.empty() ? containing("memory_usage") : working_set;
}

/// The metrics to read, with what each measures. A query's result may have an empty name.
Result<std::map<std::string, Resource>> choose_metrics(const Metrics& present,
                                                       const ColumnNames& chosen,
                                                       Warnings& warnings) {
  std::map<std::string, Resource> read;
  std::vector<Resource> unplaced;
  for (const Resource resource : model::kResources) {
    if (chosen[resource].empty()) continue;
    if (present.contains(chosen[resource])) {
      read.emplace(chosen[resource], resource);
    } else {
      unplaced.push_back(resource);
    }
  }
  for (const Resource resource : model::kResources) {
    if (std::ranges::contains(read | std::views::values, resource)) continue;
    for (const std::string& metric : usual_metrics(present, resource))
      read.emplace(metric, resource);
  }
  std::erase_if(unplaced, [&](Resource resource) {
    return std::ranges::contains(read | std::views::values, resource);
  });
  std::vector<std::string> others;
  std::ranges::set_difference(present, read | std::views::keys, std::back_inserter(others));
  if (others.size() == 1 && unplaced.size() == 1) {
    read.emplace(others.front(), unplaced.front());
  } else if (read.empty() && others.size() == 1) {
    return fail(
        "is {} cpu or memory usage? Say so with --cpu-column value or --memory-column value",
        others.front().empty() ? "the query's result" : excerpt(others.front()));
  } else if (read.empty() && !others.empty()) {
    return fail(
        "which metric is cpu or memory usage? Give --cpu-column or --memory-column one of: {}",
        listed(others));
  } else if (!others.empty()) {
    warnings.push_back(fmt::format(
        "passing over {}; --cpu-column or --memory-column would choose one", listed(others)));
  }
  return read;
}

/// Drops the cgroups of pods and nodes, and pause containers. A file with no container keeps its
/// pods.
void keep_containers(std::vector<sources::Stream>& streams) {
  for (sources::Stream& stream : streams) {
    for (const std::string label : {"pod", "container"}) {
      if (stream.labels.contains("id") && stream.labels.contains(label + "_name"))
        stream.labels.emplace(label, stream.label(label + "_name"));
    }
  }
  const auto any_has = [&](const char* label) {
    return std::ranges::any_of(
        streams, [&](const sources::Stream& one) { return !one.label(label).empty(); });
  };
  const bool has_containers = any_has("container");
  const bool has_pods = any_has("id") && any_has("pod");
  std::erase_if(streams, [&](const sources::Stream& stream) {
    if (has_containers)
      return stream.label("container").empty() || stream.label("container") == "POD";
    return has_pods && stream.label("pod").empty();
  });
}

/// Labels such as `exported_pod` that tell apart streams which `series_name` takes for one.
std::set<std::string> telling_labels(std::span<const sources::Stream> streams) {
  std::map<std::pair<std::string, std::string>, std::string> seen;
  std::set<std::string> telling;
  for (const sources::Stream& stream : streams) {
    const std::string name = series_name(stream.labels);
    for (const auto& [label, value] : stream.labels) {
      const bool identifies = label.starts_with("exported_") || label.contains("cluster");
      if (identifies && seen.try_emplace({name, label}, value).first->second != value)
        telling.insert(label);
    }
  }
  return telling;
}

/// If it is a counter.
Result<> take_rates(sources::Stream& stream, Resource resource, const ReadOptions& options) {
  if (resource != Resource::kCpu) return {};
  if (const std::string core = stream.label("cpu"); core.starts_with("cpu"))
    return fail("has a series for each core; add them up in the query, with sum without (cpu)");
  const std::string metric = stream.label("__name__");
  const bool named = metric.ends_with("_total") || names_cpu_counter(metric);
  if (!options.cpu_counter && (!named || (options.units.cpu && keeps_falling(stream.points))))
    return {};
  const auto repeats = std::ranges::unique(stream.points, {}, &sources::Stream::Point::at);
  stream.points.erase(repeats.begin(), repeats.end());
  stream.points = NA_TRY(rates_of(stream.points));
  return {};
}

struct Gathered {
  model::PerResource<bool> has;
  std::map<Instant, model::PerResource<double>> usage;

  void add(const sources::Stream& stream, Resource resource, double unit) {
    has[resource] = true;
    for (const auto& [at, value] : stream.points) {
      double& known = usage.try_emplace(at, history::kGap, history::kGap).first->second[resource];
      known = std::fmax(known, history::usage_or_gap(resource, value * unit));
    }
  }
};

}  // namespace

Result<std::vector<Trace>> parse_usage_json(std::string_view text, const ReadOptions& options,
                                            Warnings& warnings) {
  std::vector<sources::Stream> streams = NA_TRY(parse_saved_streams(text));
  keep_containers(streams);
  Metrics present;
  for (const sources::Stream& stream : streams) present.insert(stream.label("__name__"));
  const auto metrics = NA_TRY(choose_metrics(present, options.columns, warnings));

  const std::set<std::string> telling = telling_labels(streams);
  std::map<std::string, Gathered> by_name;
  model::PerResource<bool> stated{true, true};
  for (sources::Stream& stream : streams) {
    const auto chosen = metrics.find(stream.label("__name__"));
    if (chosen == metrics.end()) continue;
    const auto& [metric, resource] = *chosen;
    NA_TRY(take_rates(stream, resource, options));
    if (stream.points.empty()) continue;
    // Seconds of CPU in each second are cores.
    const std::optional<double> named =
        metric.contains("cpu_usage_seconds")
            ? amounts_per_unit(resource)
            : unit_named_in(metric, resource).value_or(std::nullopt);
    if (!named) stated[resource] = false;
    std::string name = series_name(stream.labels);
    for (const std::string& label : telling) name += '/' + stream.label(label);
    by_name[name].add(stream, resource,
                      options.units[resource].value_or(named.value_or(amounts_per_unit(resource))));
  }
  if (by_name.empty()) return fail("holds no container's samples; check the query and its range");

  std::vector<Trace> traces;
  for (const auto& [name, gathered] : by_name) {
    Trace& trace = traces.emplace_back(Trace{.has = gathered.has, .name = name});
    for (const auto& [at, usage] : gathered.usage)
      trace.rows.emplace_back(at, usage, trace.rows.size());
    set_strays_aside(trace, false, warnings);
  }
  NA_TRY(check_units(traces, stated, options, warnings));
  return traces;
}

}  // namespace na::usage_files
