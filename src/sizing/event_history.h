#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "history/series.h"
#include "model/stored_state.h"
#include "model/workload.h"
#include "sizing/cut_watch.h"
#include "sizing/oom_kills.h"
#include "sizing/owner_reverts.h"
#include "sizing/pod_plan.h"
#include "sizing/refusals.h"

namespace na::sizing {

/// What has happened to one pod, apart from its usage.
struct PodEvents {
  template <class T>
  using ByContainer = std::map<std::string, model::PerResource<T>, std::less<>>;

  std::optional<Instant> pending_since;  ///< The kubelet has a resize that it has not applied.
  std::optional<Instant> short_since;    ///< It has wanted a size that it has not got.
  KubeletRefusals kubelet_refusals;
  ByContainer<std::shared_ptr<const Refusal>> refusals;
  /// A pod shows who resized it only until we raise it further.
  ByContainer<std::optional<ManualRaise>> manual_raises;
  std::map<std::string, OomKills, std::less<>> kills;  ///< By container.
};

/// What has happened to a workload, apart from its usage: edits, kills and stuck resizes.
class EventHistory {
 public:
  using RecentPeak = std::function<double(const model::Pod&, const model::Container&)>;

  /// Takes over from an earlier leader. The stored state is newer than any checkpoint.
  void recall(const model::StoredState& stored);
  /// Call before each plan. `recent_memory` gives 0 where there are no samples.
  void observe(const model::Target& target, const model::Settings& settings,
               const RecentPeak& recent_memory, Instant now);
  /// Call after each plan that was meant to be carried out.
  void record_result(const PodPlan& plan, bool refused, Instant now);

  /// A changed spec deserves a fresh try.
  void forget_refusals();

  /// Whether a rescue has to be completed while a container in a crash loop runs.
  bool awaits_a_start(Instant now) const;

  const PodEvents& of(const model::Pod& pod) const;
  /// The highest floor of any pod, past or present.
  model::Amount oom_floor(std::string_view container, Instant now) const;
  /// That floor, if the pod was made after the kill and so should have been created with it.
  model::Amount oom_floor_at_creation(const model::Pod& pod, std::string_view container,
                                      Instant now) const;

  /// The highest `min` that alone has been holding this resource up; 0 if none has.
  model::Amount binding_min(std::string_view container, model::Resource resource) const;
  const std::vector<model::BindingMin>& binding_mins() const { return binding_mins_; }
  /// Call once for each plan that was meant to be carried out.
  void note_mins(const Plan& plan);

  const std::optional<model::OwnerRevert>& owner_revert() const { return owner_reverts_.found; }
  const std::vector<model::OomFloor>& oom_floors() const { return floors_; }
  const std::vector<model::Baseline>& baselines() const { return baselines_; }

  /// Without the resizes that are pending, which pods show for themselves.
  void archive(Archive& archive);

  /// For printing: all of it.
  void list_fields(auto& visit) const {
    visit(baselines_, floors_, recalled_floors_, binding_mins_, pods_, owner_reverts_, cuts);
  }

  CutWatch cuts;

 private:
  struct KillContext;

  void observe_template(const model::Target& target, Instant now);
  void observe_resize(const model::Pod& pod, const model::NodeRoom* host,
                      const model::Settings& settings, Instant now);
  void observe_manual_raises(const model::Pod& pod, Duration stands_for, Instant now);
  void observe_last_kills(const model::Pod& pod, const KillContext& context, Instant now);
  void raise_floor(const model::OomFloor& own);
  void observe_kills(const model::Pod& pod, const KillContext& context, Instant now);

  std::vector<model::Baseline> baselines_;
  std::vector<model::OomFloor> floors_;
  std::vector<model::OomFloor> recalled_floors_;
  std::vector<model::BindingMin> binding_mins_;
  std::map<std::string, PodEvents> pods_;  ///< By UID, and only for pods with any.
  OwnerReverts owner_reverts_;
};

}  // namespace na::sizing
