#pragma once

#include <span>

#include "model/settings.h"
#include "model/stored_state.h"
#include "sizing/cut_symptoms.h"
#include "sizing/pod_plan.h"

namespace na::sizing {

/// Watches each cut in place for its effect. It finds those that did harm and keeps the floors that
/// they leave, and it times canaries.
class CutWatch {
 public:
  /// Takes over from an earlier leader, whose recent cuts are then read from the pods.
  void recall(const model::StoredState& stored);
  /// Call before each plan. `has_samples`: the source is healthy, so that silence means something.
  void observe(const Vitals& vitals, const model::Settings& settings, bool has_samples);
  /// Call for each plan that may have been carried out.
  void note_cuts(const PodPlan& plan, const history::LatestPressure& pressure, Instant now);

  /// What is known of one resource of one pod's container.
  CutRecord record_of(const model::Pod& pod, const std::string& container, Resource resource,
                      Instant now) const;
  bool has_canary(const std::string& container, Resource resource) const;
  /// Whether a symptom is waiting to see if other pods get it too.
  bool has_suspect() const;

  const std::vector<model::CutFloor>& floors() const { return floors_; }
  const std::vector<model::ProvenRequest>& proven() const { return proven_; }

  void list_fields(auto& visit) const { visit(cuts_, floors_, proven_); }

 private:
  std::span<const WatchedCut> cuts_of(const model::Pod& pod) const;
  void add(WatchedCut cut);
  void find_recent_cuts(const Vitals& vitals, const model::Settings& settings);
  /// Returns whether it needs more watching.
  bool check(WatchedCut& cut, const model::Pod& pod, const Vitals& vitals,
             const model::Settings& settings, bool has_samples);
  void judge(Symptom symptom, WatchedCut& cut, const model::Pod& pod, const Vitals& vitals);
  void condemn(Symptom symptom, const WatchedCut& cut, const model::Pod& pod, Instant now);
  void include_new_pods(const model::Target& target);

  std::vector<WatchedCut> cuts_;  ///< In order of `pod`.
  std::vector<model::CutFloor> floors_;
  std::vector<model::ProvenRequest> proven_;
  bool took_over_ = false;
};

}  // namespace na::sizing
