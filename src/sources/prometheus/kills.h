#pragma once

#include <map>
#include <mutex>
#include <set>

#include "sources/prometheus/api.h"
#include "sources/prometheus/promql.h"

namespace na::sources {

struct OomKill {
  PodContainer container;
  Instant after;
  Instant seen_at;  ///< It happened between the two.
};

/// A workload's past OOM kills, and the pods that may have had more.
struct OomHistory {
  std::vector<OomKill> kills;
  std::set<std::string> unmatched_pods;    ///< They have usage and no restart count beside it.
  std::set<std::string> unexplained_pods;  ///< They restarted, and the reason or time is unknown.
};

/// Reads past OOM kills from kube-state-metrics. Safe to share between threads.
class OomKillReader {
 public:
  /// When a workload has usage.
  struct Usage {
    Instant first_at;
    std::map<PodContainer, Instant> last_at;
  };

  OomKillReader(PrometheusApi api, Dialect dialect, Instant until, Duration history)
      : api_(std::move(api)), dialect_(std::move(dialect)), until_(until), history_(history) {}

  /// `containers` are those of the target's pods that are of interest.
  Result<OomHistory> read(const model::Target& target,
                          const std::vector<model::Container>& containers, const Usage& usage);

 private:
  /// What one coarse pass over a namespace shows.
  struct Overview {
    std::map<PodContainer, Instant> counted_until;
    /// Each container that has restarted or been killed, with the labels that name its pod.
    std::map<PodContainer, std::set<std::string>> terminated;
    /// Those of the dialect that these series carry too, and that so tell clusters apart.
    std::map<std::string, std::string> matchers;
  };

  Range range_in_steps_of(Duration step) const;
  const Result<Overview>& overview_of(const std::string& ns, model::Role role);
  Result<Overview> read_overview(const std::string& ns, model::Role role) const;
  Result<> add_container(const model::Target& target, const model::Container& container,
                         const Usage& usage, OomHistory& history);
  /// The target's pods in which the container has terminated, by the label that names them.
  Result<std::map<std::string, std::set<std::string>>> terminated_pods(const model::Target& target,
                                                                       const std::string& container,
                                                                       const Overview& overview,
                                                                       const Usage& usage) const;

  PrometheusApi api_;
  Dialect dialect_;
  Instant until_;
  Duration history_;

  std::mutex mutex_;
  std::map<std::pair<std::string, model::Role>, Result<Overview>> overviews_;
};

}  // namespace na::sources
