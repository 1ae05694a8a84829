#pragma once

#include <boost/container/flat_map.hpp>

#include "estimate/estimator.h"
#include "estimate/runs.h"
#include "estimate/start_ups.h"
#include "estimate/week_of_peaks.h"
#include "history/latest_pressure.h"
#include "history/signals.h"
#include "horizontal/workload_load.h"
#include "model/workload.h"

namespace na::estimate {

/// Of what `WorkloadUsage::archive_estimators` writes.
inline constexpr std::int64_t kUsageVersion = 4;

/// How far the samples can be trusted at the time of a decision.
struct SourceHealth {
  Instant fresh_since;  ///< A pod with no sample since then is left alone.
  bool healthy = true;  ///< The source's latest answer was whole. If not, nothing is cut.
  /// A pod with no sample since then either goes back up to a size that needs no watching.
  Instant given_up_before = Instant::min();
  /// Frames from the past are still coming, so a pod that is gone may yet have more samples.
  bool reading_history = false;
};

/// One resource of one container, for the typical replica.
struct SeriesSummary {
  std::string container;
  model::Resource resource{};
  std::int64_t samples = 0;
  std::optional<forecast::Forecast> forecast;
  double observed_peak = 0;
  bool learned_margin = false;
  std::optional<double> observed_risk;
  std::string model;
  std::string model_failure;  ///< Why a fallback stands in for the model, if one does.
  MemorySummary memory;
  std::optional<FixedNeed> fixed;
};

/// All that has been learned from one workload's samples: an Estimator for each resource of each
/// container, and its other signals.
class WorkloadUsage {
 public:
  WorkloadUsage(const model::Settings& settings, forecast::Factory forecasters)
      : settings_(shared(settings)), forecasters_(std::move(forecasters)) {}

  const std::shared_ptr<const model::Settings>& settings() const { return settings_; }
  /// History is kept.
  void reconfigure(const model::Settings& settings);

  /// `present` gives the sizes in force when the frame was taken; null for a frame from the past.
  void observe(const history::Frame& frame, const model::Target* present);

  /// Call before `estimate`. It takes up a model's late answers, and forgets pods that have gone.
  void refresh(const model::Target& target, const SourceHealth& health, Instant now);

  /// Nothing while there are too few samples, or the latest is stale.
  std::optional<UsageEstimate> estimate(const model::Pod& pod, PodKey key,
                                        const model::Container& container, model::Resource resource,
                                        const SourceHealth& health) const;
  std::vector<SeriesSummary> summaries() const;
  /// See Estimator. In a window whose usage is ignored, it is what it was when that opened.
  double usual_need(const std::string& container, model::Resource resource) const;
  /// Of the typical replica, over its containers. For memory, those are the ones that were last
  /// given to `set_memory_sharers`.
  WeekOfPeaks peaks(model::Resource resource, Instant now) const;

  void set_memory_sharers(std::vector<std::string> containers) {
    memory_sharers_ = std::move(containers);
  }

  /// Null for one without samples.
  ReplicaStats* replica(PodKey pod, const std::string& container, model::Resource resource);
  const Estimator* estimator(const std::string& container, model::Resource resource) const;
  /// Of the series with the most samples; 0 if there is none.
  Duration step() const;
  /// Empty unless an HPA scales the workload.
  horizontal::LoadOutlook load(const SourceHealth& health) const;
  /// Nothing unless its pods run to completion.
  std::optional<RunsOutlook> runs(Instant edited_at) const;
  size_t runs_under_way() const { return runs_ ? runs_->under_way() : 0; }
  std::vector<model::StartUpCpu> start_ups(Instant now) const { return start_ups_.needs(now); }
  const history::LatestPressure& pressure() const { return pressure_; }
  const history::Signals& signals() const { return signals_; }
  /// The time of the latest frame with samples, if there has been one.
  std::optional<Instant> latest_at() const;

  /// Drops all samples, so that older ones can be read.
  void clear();
  /// The same, and ignores any from before `at` from now on.
  void start_history_at(Instant at);
  Instant history_start() const { return history_start_; }
  /// Keeps pacing to real time when the clock has been set forward or back.
  void shift_clock(Duration jump);

  // For engine/checkpoint.h. When reading, the first takes on the model that was in use.
  void archive_model_and_clock(Archive& archive);
  void archive_estimators(Archive& archive, Instant saved_at);
  void archive_signals(Archive& archive) { signals_.archive(archive); }
  void archive_load(Archive& archive);
  void archive_runs(Archive& archive);
  void archive_start_ups(Archive& archive) { archive(start_ups_); }
  void archive_before_window(Archive& archive);

 private:
  using Key = std::pair<std::string, model::Resource>;

  struct Usual {
    double need = 0;
    std::optional<FixedNeed> fixed;
  };
  /// History as it was when a window opened whose usage is to be ignored.
  struct BeforeWindow {
    std::string bytes;
    std::int64_t version = kUsageVersion;
    Instant at;
    model::ForecastModel model{};
    std::map<std::string, model::PerResource<Usual>> usual;  ///< By container.
  };

  void follow_windows(Instant at);
  void set_history_aside(Instant at);
  void restore_history(Instant at);
  const Usual* usual_before_window(const Key& key) const;
  Estimator& estimator_for(const Key& key);
  void follow_hpa(const model::Target& target, Instant now);
  void share_load();
  /// Returns the frame with gaps for the CPU of starts, if it has any.
  std::optional<history::Frame> take_start_ups(const history::Frame& frame,
                                               const model::Target* present);
  void observe_steady(const history::Frame& frame, const model::Target* present);
  void follow_runs(const model::Target& target);
  std::optional<UsageEstimate> estimate_without_source(const model::Pod& pod,
                                                       const model::Container& container,
                                                       const Estimator* known,
                                                       const SourceHealth& health) const;

  std::shared_ptr<const model::Settings> settings_;
  forecast::Factory forecasters_;
  boost::container::flat_map<Key, std::unique_ptr<Estimator>>
      estimators_;  ///< Half the size of a map.
  history::Signals signals_;
  std::unique_ptr<horizontal::WorkloadLoad> load_;  ///< While an HPA scales it.
  std::unique_ptr<Runs> runs_;                      ///< If its pods may run to completion.
  /// Whether they all did when it last had any. History is recorded as runs while that is unknown.
  std::optional<bool> has_runs_;
  StartUps start_ups_;
  std::unique_ptr<BeforeWindow> before_window_;
  history::LatestPressure pressure_;
  std::vector<std::string> memory_sharers_;
  Instant latest_at_ = Instant::min();
  /// What is added to the times of samples, so that history goes on after the clock was set back.
  Duration lead_{};
  Instant history_start_;
  Instant first_refreshed_at_ = Instant::max();
};

}  // namespace na::estimate
