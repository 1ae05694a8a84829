#pragma once

#include <map>
#include <string>

#include "estimate/estimator.h"
#include "history/frame.h"
#include "model/settings.h"
#include "model/workload.h"
#include "sizing/plan.h"

namespace na::engine {

/// How far the samples can be trusted at the time of a decision.
struct SourceHealth {
  Instant fresh_since;  ///< A pod with no sample since then is left alone.
  bool healthy = true;  ///< The source's latest answer was whole.
  /// A pod with no sample since then either goes back up to a size that needs no watching.
  Instant given_up_before = Instant::min();
};

/// What became of a pod's plan.
enum class ApplyResult : std::uint8_t {
  kAdvice,
  kPostponed,
  kRefused,
  kUnknown,  ///< No answer came, so a cut in it counts as made.
  kApplied,
};

/// Everything learned about one workload: frames go in, plans come out. It reads no clock and does
/// no I/O, so the same samples always give the same plans.
class Sizer {
 public:
  explicit Sizer(const model::Settings& settings,
                 forecast::Factory forecasters = forecast::without_model)
      : settings_(shared(settings)), forecasters_(std::move(forecasters)) {}

  const model::Settings& settings() const { return *settings_; }
  /// History is kept.
  void reconfigure(const model::Settings& settings);

  /// `present` gives the sizes in force when the frame was taken; null for a frame from the past.
  void observe(const history::Frame& frame, const model::Target* present);
  /// Takes up a model's answers that have come since the last frame.
  void revise();
  /// Notes kills, edits and stuck resizes. Call it before each plan.
  void watch(const model::Target& target, Instant now);
  sizing::Plan plan(const model::Target& target, SourceHealth health, model::ResizeSupport support,
                    Instant now) const;
  /// Call for each pod of the latest plan. A plan without changes counts as carried out.
  void settle(const sizing::PodPlan& plan, ApplyResult result, Instant now);

  /// Call once for each plan that was meant to be carried out, after `settle`.
  void note_mins(const sizing::Plan& plan) { events_.note_mins(plan); }
  void forget_refusals() { events_.forget_refusals(); }

  /// Drops all samples, so that older ones can be read. Kills and edits are kept.
  void forget_usage();

  /// Takes over from an earlier leader.
  void recall(const model::StoredState& stored) { events_.recall(stored); }
  /// Keeps pacing to real time when the clock has been set forward or back.
  void shift_clock(Duration jump);

  /// The time of the latest frame with samples, if there has been one.
  std::optional<Instant> latest_at() const;

  const sizing::EventHistory& events() const { return events_; }

  /// Null for a container never seen.
  const estimate::Estimator* estimator(const std::string& container,
                                       model::Resource resource) const;
  /// Why a fallback stands in for the model on some series, if one does.
  std::string_view model_failure() const;
  /// The one with the most samples, or null.
  const estimate::Estimator* longest() const;

  /// For engine/checkpoint.h. When reading, it takes on the model that was in use.
  void archive(Archive& archive, Instant saved_at);

 private:
  using Key = std::pair<std::string, model::Resource>;

  estimate::ReplicaStats* replica(const std::string& pod, const std::string& container,
                                  model::Resource resource);

  std::optional<estimate::UsageEstimate> estimate_without_source(const model::Pod& pod,
                                                                 const model::Container& container,
                                                                 const estimate::Estimator* known,
                                                                 SourceHealth health) const;

  std::shared_ptr<const model::Settings> settings_;
  forecast::Factory forecasters_;
  std::map<Key, estimate::Estimator> estimators_;
  sizing::EventHistory events_;
  Instant latest_at_ = Instant::min();
  /// What is added to the times of samples, so that history goes on after the clock was set back.
  Duration lead_{};
  std::optional<Instant> first_watched_at_;
};

}  // namespace na::engine
