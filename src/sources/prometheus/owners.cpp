#include "sources/prometheus/owners.h"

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

NameSet replica_sets_of(const Streams& streams) {
  NameSet names;
  for (const Stream& stream : streams) names.insert(stream.label("replicaset"));
  names.erase("");
  return names;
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
  NameSet owners{target.name};
  std::string_view kind = target.kind.name();
  if (target.kind.traits().pods_through == model::kReplicaSet.name) {
    owners = replica_sets_of(NA_TRY(owned_by(kReplicaSetOwner, kind, owners)));
    kind = model::kReplicaSet.name;
  }
  NameSet pods;
  for (const Stream& stream : NA_TRY(owned_by(kPodOwner, kind, owners)))
    pods.insert(subject_of(stream, dialect).pod);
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
  const bool through_sets =
      target.kind.traits().pods_through == model::kReplicaSet.name && !owned.empty();
  NameSet sets;
  if (through_sets) sets = replica_sets_of(NA_TRY(all_of(kReplicaSetOwner)));
  NameSet pods;
  for (const Stream& stream : owned) {
    const bool set_is_unknown = through_sets && stream.label("owner_kind") == "ReplicaSet" &&
                                !sets.contains(stream.label("owner_name"));
    if (!set_is_unknown) pods.insert(subject_of(stream, dialect).pod);
  }
  return pods;
}

}  // namespace na::sources
