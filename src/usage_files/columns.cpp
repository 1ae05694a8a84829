#include "usage_files/columns.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "usage_files/headings.h"
#include "usage_files/name_columns.h"

namespace na::usage_files {
namespace {

using model::Resource;
using Names = std::vector<std::string>;

struct Match {
  size_t index = 0;
  SeriesHeading heading;
};
using Matches = std::vector<Match>;

/// Chooses among headings. An empty one is never chosen.
class Chooser {
 public:
  Chooser(Names headings, const ReadOptions& options)
      : headings_(std::move(headings)), options_(options) {}

  Result<std::vector<Column>> choose(Warnings& warnings) const {
    model::PerResource<Matches> found;
    for (const Resource resource : model::kResources) found[resource] = NA_TRY(by_flag(resource));
    const bool any_chosen = !found.cpu.empty() || !found.memory.empty();
    const Matches chosen = found.cpu.empty() ? found.memory : found.cpu;
    for (const Resource resource : model::kResources) {
      if (!options_.columns[resource].empty()) continue;
      const Result<Matches> named = by_heading(resource, chosen);
      if (!named && !any_chosen) return std::unexpected(named.error());
      if (!named) warnings.push_back(named.error().message);
      found[resource] = named.value_or(Matches());
    }
    if (!any_chosen) doubt_lone_column(found, warnings);
    return columns_of(found, warnings);
  }

  /// Beside a single column of usage, the others are plainly its requests and limits.
  void name_passed_over(std::span<const Column> read, Resource resource, Warnings& warnings) const {
    if (!options_.columns[resource].empty() ||
        std::ranges::count(read, resource, &Column::resource) == 1)
      return;
    Matches others = where([&](const std::string& name) {
      return names_resource(name, resource) && !names_usage(name, resource);
    });
    std::erase_if(others, [&](const Match& match) {
      return std::ranges::binary_search(read, match.index, {}, &Column::index);
    });
    if (others.empty()) return;
    warnings.push_back(
        fmt::format("passing over {}, which may not be usage; --{}-column would choose it",
                    list_of(others), name_of(resource)));
  }

 private:
  /// In "Time,cpu-burner,web", each column may be a pod.
  void doubt_lone_column(const model::PerResource<Matches>& found, Warnings& warnings) const {
    if (found.cpu.size() + found.memory.size() != 1 || all().size() == 1) return;
    const Resource resource = found.cpu.empty() ? Resource::kMemory : Resource::kCpu;
    const std::string& name = headings_[found[resource].front().index];
    if (split_heading(name, resource).series.empty()) return;
    warnings.push_back(
        fmt::format("only {} is read, as {}; if each column is a pod, give --cpu-column '*' or "
                    "--memory-column '*'",
                    excerpt(name), name_of(resource)));
  }

  Result<std::vector<Column>> columns_of(model::PerResource<Matches> found,
                                         Warnings& warnings) const {
    const bool has_series = found.cpu.size() > 1 || found.memory.size() > 1;
    std::vector<Column> columns;
    for (const Resource resource : model::kResources) {
      for (Match& match : found[resource]) {
        // Only one of the series may have this resource.
        if (has_series && match.heading.series.empty())
          match.heading = split_heading(headings_[match.index], resource);
        columns.push_back(NA_TRY(column_of(match, resource, warnings)));
      }
    }
    std::ranges::stable_sort(columns, {}, &Column::index);
    if (const auto both = std::ranges::adjacent_find(columns, {}, &Column::index);
        both != columns.end()) {
      return fail("{} cannot be both cpu and memory; give either --cpu-column or --memory-column",
                  excerpt(headings_[both->index]));
    }
    if (!columns.empty()) return columns;
    return fail(
        "which column is cpu or memory usage? {} --cpu-column or --memory-column one of: {}",
        all().size() > 1 ? "If each is a pod, give --cpu-column '*' or --memory-column '*'. "
                           "Otherwise give"
                         : "Give",
        list_of(all()));
  }

  Matches all() const {
    Matches matches;
    for (size_t i = 0; i < headings_.size(); ++i) {
      if (!headings_[i].empty()) matches.push_back({i, {"", headings_[i]}});
    }
    return matches;
  }

  Matches where(const auto& wanted) const {
    Matches matches = all();
    std::erase_if(matches, [&](const Match& match) { return !wanted(headings_[match.index]); });
    return matches;
  }

  std::string list_of(const Matches& matches) const {
    Names names;
    for (const Match& match : matches) names.push_back(headings_[match.index]);
    return listed(names);
  }

  std::unexpected<Error> ambiguous(const Matches& matches, Resource resource) const {
    return fail(
        "{0} columns may be {1}: {2}; choose one with --{1}-column, or give it a pattern with * to "
        "read each as a series",
        matches.size(), name_of(resource), list_of(matches));
  }

  static bool has_distinct_series(const Matches& matches) {
    std::set<std::string_view> seen{""};
    return std::ranges::all_of(
        matches, [&](const Match& match) { return seen.insert(match.heading.series).second; });
  }

  Matches by_pattern(std::string_view pattern, Resource resource) const {
    Matches matches = where([&](const std::string& name) {
      return match_heading(name, pattern, resource).has_value();
    });
    for (Match& match : matches)
      match.heading = *match_heading(headings_[match.index], pattern, resource);
    // Grafana gives the replicas of a workload one legend, if that has no pod in it.
    if (!has_distinct_series(matches)) {
      for (Match& match : matches) match.heading.series += fmt::format(" #{}", match.index + 1);
    }
    return matches;
  }

  Result<Matches> by_flag(Resource resource) const {
    const std::string_view chosen = trim(options_.columns[resource]);
    if (chosen.empty()) return Matches();
    Matches matches =
        where([&](const std::string& name) { return lower_case(name) == lower_case(chosen); });
    if (matches.empty() && chosen.contains('*')) {
      matches = by_pattern(chosen, resource);
      if (!matches.empty()) return matches;
    } else if (const Names words = Heading(chosen).words; matches.empty() && !words.empty()) {
      matches = where([&](const std::string& name) { return Heading(name).words == words; });
    }
    if (matches.size() > 1) return ambiguous(matches, resource);
    if (!matches.empty()) return matches;
    return fail("--{}-column: there is no {} among {}", name_of(resource), excerpt(chosen),
                list_of(all()));
  }

  /// `taken` were chosen by flag for the other resource.
  Result<Matches> by_heading(Resource resource, const Matches& taken) const {
    Matches matches = where([&](const std::string& name) { return names_usage(name, resource); });
    std::erase_if(matches, [&](const Match& match) {
      return std::ranges::binary_search(taken, match.index, {}, &Match::index);
    });
    if (matches.size() < 2) return matches;
    Matches series = matches;
    for (Match& match : series) match.heading = split_heading(headings_[match.index], resource);
    if (has_distinct_series(series)) return series;
    const auto is_plain = [&](const Match& match) {
      return Heading(headings_[match.index]).is(name_of(resource));
    };
    if (std::ranges::any_of(matches, is_plain)) std::erase_if(matches, std::not_fn(is_plain));
    if (matches.size() > 1) return ambiguous(matches, resource);
    return matches;
  }

  Result<Column> column_of(const Match& match, Resource resource, Warnings& warnings) const {
    const std::string& name = headings_[match.index];
    const std::optional<double> given = options_.units[resource];
    if (resource == Resource::kCpu &&
        (options_.cpu_counter || (!given && names_cpu_counter(name)))) {
      return Column{.index = match.index,
                    .resource = resource,
                    .unit = given.value_or(amounts_per_unit(resource)),
                    .series = match.heading.series,
                    .counter = true};
    }
    const auto named = unit_named_in(match.heading.measure, resource);
    if (!named && !given) {
      return fail("{}: {}; if the heading is wrong, give --{}-unit", excerpt(name),
                  named.error().message, name_of(resource));
    }
    if (given && (!named || named->value_or(*given) != *given)) {
      warnings.push_back(
          fmt::format("--{}-unit overrides the unit in {}", name_of(resource), excerpt(name)));
    }
    if (!given && !*named && Heading(match.heading.measure).has({"utilization", "utilisation"})) {
      warnings.push_back(fmt::format(
          "{} is read as {}, but may be a percentage of a node or a limit; give --{}-unit to "
          "confirm",
          excerpt(name), resource == Resource::kCpu ? "cores" : "bytes", name_of(resource)));
    }
    return Column{match.index, resource, given ? given : *named, match.heading.series};
  }

  Names headings_;
  const ReadOptions& options_;
};

bool is_value_heading(const std::string& name) {
  const Heading heading(name);
  return heading.is("value") || heading.is("usage") || heading.is("amount");
}

bool is_unit_heading(const std::string& name) { return Heading(name).is("unit"); }

std::optional<size_t> find_column(const Header& header, bool (*wanted)(const std::string&)) {
  const Names& names = header.record.cells;
  const auto found = std::ranges::find_if(names, wanted);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

Names values_in(const Header& header, size_t column) {
  std::set<std::string, std::less<>> values;
  Records rows = header.rows;
  while (const auto row = header.next_row(rows)) {
    if (values.size() > 2 * kMostSeries) return {};
    if (!row->cell(column).empty()) values.emplace(row->cell(column));
  }
  return {values.begin(), values.end()};
}

/// For rows such as "api-1,cpu,0.25": the values of the metric's column stand in for headings.
std::optional<Layout> by_metric(const Header& header, size_t value, size_t metric,
                                ReadOptions options, Warnings& warnings) {
  // A flag that names the column of values says that the "metrics" may be the names of pods.
  bool may_be_pods = false;
  for (const Resource resource : model::kResources) {
    if (!is_value_heading(options.columns[resource])) continue;
    options.columns[resource].clear();
    may_be_pods = true;
  }
  Names metrics = values_in(header, metric);
  Warnings own;
  auto columns = Chooser(metrics, options).choose(own);
  if (!columns) return std::nullopt;
  const auto has = [&](Resource one) {
    return std::ranges::contains(*columns, one, &Column::resource);
  };
  if (may_be_pods &&
      (columns->size() < metrics.size() || !std::ranges::all_of(model::kResources, has)))
    return std::nullopt;

  for (Column& column : *columns) {
    column.metric = std::exchange(metrics[column.index], "");
    column.index = value;
    if (!column.unit)
      column.unit =
          unit_named_in(header.record.cells[value], column.resource).value_or(column.unit);
  }
  std::erase(metrics, "");
  warnings.append_range(own);
  if (!metrics.empty()) {
    warnings.push_back(fmt::format(
        "passing over the rows of {}; --cpu-column or --memory-column would choose them",
        listed(metrics)));
  }
  return Layout{*std::move(columns), metric, find_column(header, is_unit_heading)};
}

/// Without those of the time and of names. A pod may be called "app" too, but numbers follow it.
Names usage_headings(const Header& header) {
  Names headings = header.record.cells;
  Records rows = header.rows;
  const Record first = header.next_row(rows).value_or(Record{});
  for (size_t i = 0; i < headings.size(); ++i) {
    const bool is_text = !first.cell(i).empty() && first.cell(i).find_first_of("0123456789") != 0;
    if (header.is_time(i) || (is_text && is_name_heading(headings[i]))) headings[i].clear();
  }
  return headings;
}

}  // namespace

bool Layout::uses(size_t column) const {
  return column == metric || column == unit ||
         std::ranges::binary_search(usage, column, {}, &Column::index);
}

Result<Layout> choose_columns(const Header& header, const ReadOptions& options,
                              Warnings& warnings) {
  Warnings own;
  const Chooser chooser(usage_headings(header), options);
  auto columns = chooser.choose(own);
  const std::optional<size_t> value = find_column(header, is_value_heading);
  if (value && (!columns || std::ranges::contains(*columns, *value, &Column::index))) {
    for (size_t i = 0; i < header.record.cells.size(); ++i) {
      if (!Heading(header.record.cells[i])
               .has({"resource", "field", "metric", "measurement", "type", "series", "name",
                     "query"}))
        continue;
      if (auto layout = by_metric(header, *value, i, options, warnings)) return *std::move(layout);
    }
  }
  if (!columns) return std::unexpected(columns.error());
  Layout layout{*std::move(columns)};
  if (layout.usage.size() == 1) layout.unit = find_column(header, is_unit_heading);
  warnings.append_range(own);
  for (const Resource resource : model::kResources)
    chooser.name_passed_over(layout.usage, resource, warnings);
  return layout;
}

}  // namespace na::usage_files
