#include "sources/prometheus/owners.h"

#include <ranges>

#include <fmt/ranges.h>

#include "base/text.h"
#include "sources/prometheus/state_metrics.h"

namespace na::sources {
namespace {

using NameSet = std::set<std::string>;

/// Each series that had a sample in the step before any point of the range.
Result<Streams> series_in(const PrometheusApi& api, std::string_view metric, const std::string& ns,
                          std::string_view matchers, Range range, const Dialect& dialect) {
  return api.instant(state_query(metric, ns, matchers, range.points() * range.step, dialect),
                     range.end);
}

/// A kind that stands between an owner and its pods, and the series that names its owner.
struct Intermediate {
  std::string_view kind;
  std::string_view metric;
  std::string_view label;
};

constexpr std::array<Intermediate, 2> kIntermediates{
    {{model::kReplicaSet.name, kReplicaSetOwner, "replicaset"},
     {model::kJob.name, kJobOwner, "job_name"}}};

NameSet values_of(const Streams& streams, std::string_view label) {
  NameSet names;
  for (const Stream& stream : streams) names.insert(stream.label(label));
  names.erase("");
  return names;
}

/// Nothing is known of most custom kinds, so they may own either.
bool may_own(const model::WorkloadKind& owner, const Intermediate& between) {
  const std::string_view through = owner.traits().pods_through;
  return through.empty() ? !owner.is_known() : through == between.kind;
}

/// kube-state-metrics spells `app.kubernetes.io/partOf` as `label_app_kubernetes_io_part_of`.
std::string matchers_for(const model::LabelSet& selector) {
  std::vector<std::string> matchers;
  for (const auto& [key, value] : selector.entries()) {
    std::string name = "label_";
    for (char before = '_'; const char c : key) {
      const auto is = [](int (*test)(int), char one) {
        return test(static_cast<unsigned char>(one)) != 0;
      };
      if (is(std::isupper, c) && (is(std::islower, before) || is(std::isdigit, before)))
        name += '_';
      name += is(std::isalnum, c) ? c : '_';
      before = c;
    }
    matchers.push_back(equals(lower_case(name), value));
  }
  return fmt::format("{}", fmt::join(matchers, ","));
}

}  // namespace

Result<NameSet> OwnerReader::owned_pods(const PrometheusApi& api, const Dialect& dialect,
                                        const model::Target& target, Range range) {
  if (target.kind == model::kPod) return NameSet{target.name};
  const auto owned_by = [&](std::string_view metric, std::string_view kind, const NameSet& owners) {
    return queries_.run(literal_patterns(owners), range,
                        [&](QuerySplitter::Patterns batch, Range piece) {
                          const std::string matchers =
                              equals("owner_kind", kind) + ',' + matches_any("owner_name", batch);
                          return series_in(api, metric, target.ns, matchers, piece, dialect);
                        });
  };
  std::map<model::WorkloadKind, NameSet> owners;
  Streams streams;
  if (const auto selector = model::WorkloadName{target.kind, target.name}.selector()) {
    // In PromQL an empty value matches every pod that lacks the label.
    if (std::ranges::contains(selector->entries() | std::views::values, "")) return NameSet();
    streams = NA_TRY(queries_.run(range, [&](Range piece) {
      return series_in(api, kPodLabels, target.ns, matchers_for(*selector), piece, dialect);
    }));
  } else {
    owners[target.kind].insert(target.name);
    // No series links these to the target, so only those that exist now are known.
    for (const auto& [kind, name] : target.members) owners[kind].insert(name);
  }

  for (const auto& [kind, names] : owners) {
    if (kind.traits().pods_through.empty())
      streams.append_range(NA_TRY(owned_by(kPodOwner, kind.name(), names)));
    for (const Intermediate& between : kIntermediates) {
      if (!may_own(kind, between)) continue;
      const NameSet owned =
          values_of(NA_TRY(owned_by(between.metric, kind.name(), names)), between.label);
      streams.append_range(NA_TRY(owned_by(kPodOwner, between.kind, owned)));
    }
  }
  NameSet pods;
  for (const Stream& stream : streams) pods.insert(subject_of(stream, dialect).pod);
  pods.erase("");
  return pods;
}

Result<NameSet> OwnerReader::attributed_pods(const PrometheusApi& api, const Dialect& dialect,
                                             const model::Target& target, Range range) {
  const auto all_of = [&](std::string_view metric) {
    return queries_.run(
        range, [&](Range piece) { return series_in(api, metric, target.ns, "", piece, dialect); });
  };
  const Streams owned = NA_TRY(all_of(kPodOwner));
  const auto* between =
      std::ranges::find(kIntermediates, target.kind.traits().pods_through, &Intermediate::kind);
  const bool indirect = between != kIntermediates.end() && !owned.empty();
  NameSet attributed;
  if (indirect) attributed = values_of(NA_TRY(all_of(between->metric)), between->label);
  NameSet pods;
  for (const Stream& stream : owned) {
    const bool owner_is_unknown = indirect && stream.label("owner_kind") == between->kind &&
                                  !attributed.contains(stream.label("owner_name"));
    if (!owner_is_unknown) pods.insert(subject_of(stream, dialect).pod);
  }
  return pods;
}

}  // namespace na::sources
