#pragma once

#include <map>
#include <optional>
#include <set>

#include "sources/prometheus/promql.h"
#include "sources/prometheus/splitter.h"

namespace na::sources {

/// Measures how often a workload's containers are scraped, and how late their samples arrive.
///
/// `rate` over a window whose last samples are still on their way gives too little, not a gap, and
/// nothing in the answer shows it. So a step is read only once a later sample has arrived.
class ScrapeTracker {
 public:
  /// Samples that are later than this are too old to size from, and hold up no other container.
  static constexpr Duration kLongestLag = 15min;

  ScrapeTracker(model::Resource resource, Duration step, size_t most_pods)
      : resource_(resource), step_(step), newest_queries_(most_pods) {}

  /// Asks for the newest sample of each container of `pods`, looking back to `since`.
  Result<> update(const PrometheusApi& api, const Dialect& dialect, const model::Target& target,
                  const std::set<std::string>& pods, Instant since, Instant now);

  /// The time up to which every running container's samples have arrived, but for containers whose
  /// samples have stopped. Nothing if no container has a recent sample.
  std::optional<Instant> complete_until() const { return complete_until_; }
  std::optional<Instant> newest_sample(const PodContainer& container) const;
  /// How old samples were when they were last seen to arrive. It does not grow when they stop.
  Duration lag() const { return lag_; }
  /// Zero until it is known.
  Duration interval() const { return interval_; }

 private:
  struct Arrival {
    Instant sampled_at;
    std::optional<Instant> noticed_at;  ///< Unset if its samples may have stopped long before.
    Duration lag{};
  };

  void record(const std::map<PodContainer, Instant>& newest, Instant now);
  Result<> measure_interval(const PrometheusApi& api, const Dialect& dialect,
                            const model::Target& target, Instant now);
  void find_complete_until(const model::Target& target, Instant now);

  model::Resource resource_;
  Duration step_;
  QuerySplitter newest_queries_;
  std::map<PodContainer, Arrival> arrivals_;
  std::optional<Instant> complete_until_;
  Duration lag_{};
  Duration interval_{};
  std::optional<Instant> interval_measured_at_;
};

}  // namespace na::sources
