#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/text.h"
#include "estimate/replica_map.h"
#include "estimate/usage_by_day.h"
#include "estimate/usage_estimate.h"
#include "forecast/forecaster.h"
#include "forecast/lasting_peak.h"
#include "history/frame.h"
#include "model/stored_state.h"

namespace na::estimate {

struct Sample {
  std::string_view pod;
  double usage = 0;
  std::optional<model::Size> in_force;
  std::optional<Instant> started_at;  ///< Of the container, where that is known.
  double unreclaimable = history::kGap;
  bool had_to_wait = false;  ///< For CPU, which its usage cannot show.
};

/// What a workload's spec and its pods show of one container.
struct ContainerState {
  std::uint32_t image = 0;            ///< The template's; 0 if it is not in that.
  bool settled = false;               ///< Every pod is of the present template.
  std::optional<Instant> started_at;  ///< The median of its pods'.
};

/// What is reported of memory alone.
struct MemorySummary {
  std::optional<double> days_short;  ///< See DaysShort.
  double leak_per_day = 0;
  double usage = 0;  ///< Of the typical replica.
  std::optional<model::RollbackSize> rollback;
};

/// A pod, by the `stable_hash` of its name. Make one for many calls, since hashing is most of their
/// cost.
struct PodKey {
  PodKey(const std::convertible_to<std::string_view> auto& name) : hash(stable_hash(name)) {}

  std::uint64_t hash;
};

/// A pod that exists now.
struct LivePod {
  std::uint64_t pod = 0;  ///< The `stable_hash` of its name.
  std::optional<Instant> resized_at;
};

struct EarlyCheckpointFields;

/// Learns one resource of one container across a workload's replicas. The long history is the
/// typical replica's, and each replica has a few numbers that say how it differs. This class keeps
/// both; CpuEstimator and MemoryEstimator say what margin they call for.
class Estimator {
 public:
  static std::unique_ptr<Estimator> make(model::Resource resource,
                                         std::unique_ptr<forecast::Forecaster> forecaster);
  virtual ~Estimator() = default;

  /// History is kept, but what was learned of the old forecaster's errors is not.
  virtual void replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                                  const model::Settings& settings);

  /// One sample for each replica that has one; reorders them. A time already seen is ignored.
  void observe(Instant at, std::span<Sample> samples, const model::Settings& settings);

  /// `pods` are in order of hash. The replicas of others are forgotten, unless pods come back
  /// under the same names.
  void sync_live_pods(std::span<const LivePod> pods, bool stable_names, Instant took_over_at);
  void shift_clock(Duration jump);
  /// For a time that is left out of history. With a gap there, a weekly peak would age out.
  void repeat_last_week(Instant until) {
    series_.repeat_last_week(until);
    lasting_.repeat_last_week(until);
  }
  virtual void see_container(const ContainerState& /*state*/) {}

  /// The typical replica's peak, from its own series alone.
  double own_forecast() const { return forecast_; }
  /// A replica's part of the forecast of total load, which stands in place of its own forecast.
  void set_share_of_total(std::optional<double> peak) {
    share_of_total_ = static_cast<float>(peak.value_or(-1));
  }

  /// Takes up a model's answer that has come since the last step.
  void revise(const model::Settings& settings);

  /// Nothing if there are too few samples, or this pod has none since `fresh_since`.
  std::optional<UsageEstimate> estimate(PodKey pod, const model::Settings& settings,
                                        Instant fresh_since) const;

  /// The peak of the last day, as far as it is known for this pod; 0 if it is not.
  double days_peak(PodKey pod) const;

  /// Null for a pod without samples.
  ReplicaStats* replica(PodKey pod);
  const ReplicaStats* replica(PodKey pod) const;

  const history::Series& series() const { return series_; }
  const forecast::Forecaster& forecaster() const { return *forecaster_; }
  bool can_forecast() const { return series_.samples() >= forecast::kFewestSamples; }
  /// For the typical replica, once there are enough samples.
  std::optional<forecast::Forecast> forecast(const model::Settings& settings) const;
  /// The typical replica's peak, over the time that matters for this resource.
  virtual double observed_peak() const = 0;
  /// Whether the margin comes from the series and not from a fixed headroom.
  virtual bool learned_margin(const model::Settings& settings) const = 0;
  /// The share of steps that were short over about the last week, where a share is promised.
  virtual std::optional<double> observed_risk() const { return std::nullopt; }

  /// The busiest replica's peak of the last week, with the margin of a size that does not move.
  double usual_need(const model::Settings& settings) const;
  /// From the peaks of half hours, scaled to the busiest replica. Nothing with under two days.
  std::optional<FixedNeed> fixed_need() const;

  virtual MemorySummary memory_summary() const { return {}; }
  /// Earlier usage says nothing of what is needed now.
  virtual Instant counts_from() const { return {}; }

  /// Keeps the `most_replicas` busiest, and of the rest only a bound on their load.
  void archive(Archive& archive, size_t most_replicas, Instant saved_at);

 protected:
  /// An amount with a margin, the peak that it is meant to cover, and where that came from.
  struct Need {
    double amount = 0;
    double peak = 0;
    model::Reason rule{};
  };

  Estimator(model::Resource resource, std::unique_ptr<forecast::Forecaster> forecaster);

  /// The factor to use while no margin has been learned.
  static double headroom(const model::Settings& settings);
  /// Whether `a` is more than `b` by more than rounding, which must not decide what rule is named.
  static bool clearly_above(double a, double b) { return a > b * 1.0001; }

  // What `observe` and `sync_live_pods` tell a subclass, in this order.
  virtual void on_new_time(Instant /*at*/) {}
  /// `alone`: no other replica has a sample at this time.
  virtual void on_sample(const Sample& /*sample*/, ReplicaStats& /*replica*/, bool /*alone*/,
                         Instant /*at*/) {}
  /// Just before the series takes the typical replica's sample.
  virtual void on_time_passing(Instant /*to*/) {}
  virtual void on_replica_gone(const ReplicaStats& /*replica*/) {}
  /// While the forecast is still the one that was made for that step.
  virtual void on_step_end(const model::Settings& settings) = 0;
  virtual void on_replicas_changed() {}

  virtual Need typical_need(const model::Settings& settings) const = 0;
  /// The least that a recent peak calls for, once the margin is learned.
  virtual double learned_cover(double recent_peak) const = 0;
  /// The least that a replica's own peaks of past days call for.
  virtual Need own_need(const ReplicaStats& /*replica*/,
                        const model::Settings& /*settings*/) const {
    return {};
  }
  /// Fills in what is particular to the resource.
  virtual void complete(UsageEstimate& estimate, const ReplicaStats& replica,
                        const model::Settings& settings) const = 0;

  virtual void archive_own(Archive& archive) = 0;
  virtual void take_own(const EarlyCheckpointFields& fields) = 0;

  double forecast_peak() const { return share_of_total_ >= 0 ? share_of_total_ : forecast_; }
  /// The highest level that any replica has held through the daily and weekly cycles.
  double lasting_peak() const { return lasting_.value(); }
  const forecast::LastingPeak& busiest() const { return lasting_; }
  const ReplicaMap& replicas() const { return replicas_; }
  ReplicaMap& replicas() { return replicas_; }

 private:
  void end_step(const model::Settings& settings);
  void summarise_days(const model::Settings& settings);
  double cover(double recent_peak, const model::Settings& settings) const;
  Need need_of(const ReplicaStats& replica, const Need& typical,
               const model::Settings& settings) const;
  double siblings_need(const Need& typical, const model::Settings& settings) const;
  float load_of_forgotten() const;
  void forget_replicas(const std::function<bool(const ReplicaMap::Entry&)>& gone);
  void save_busiest(Archive& archive, size_t most_replicas) const;

  history::Series series_;
  std::unique_ptr<forecast::Forecaster> forecaster_;
  double forecast_ = 0;
  forecast::LastingPeak lasting_;
  ReplicaMap replicas_;
  Instant saved_at_;  ///< When the checkpoint that it comes from was made.
  Duration covered_when_saved_{};
  float forgotten_load_ = 1;  ///< Of the busiest replica that that left out, over the typical.
  float share_of_total_ = -1;
  FixedNeed fixed_;  ///< It follows from the series, and is not saved.
  std::uint16_t summarised_hour_ = 0;
  model::Resource resource_;
};

}  // namespace na::estimate
