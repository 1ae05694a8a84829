#pragma once

#include "controllers/autoscaler/status_publisher.h"
#include "engine/snapshot.h"
#include "moves/plan.h"

namespace na::controllers {

/// Whether one of a workload's pods could be moved, as last found. Room is given back on the
/// strength of a later move, so a budget or a missing right that would forbid it must be known
/// beforehand.
struct EvictionTrial {
  std::string refusal;
  // Uptimes.
  Duration trusted_until{};  ///< It lapses, since none is tried while some pod is not ready.
  Duration due_at{};
  Duration evict_at{};  ///< After a refused eviction.
};

/// The calls that a MovePlan needs. Only `trial_is_due` and `condition` may be used without a turn.
struct MoveExecutor {
  Context& context;
  StatusPublisher& publisher;
  const api::Autoscaler& autoscaler;
  const model::Target& target;
  EvictionTrial& trial;
  const std::stop_token& stop;

  bool trial_is_due() const;
  /// Asks for an eviction as a dry run.
  void try_eviction() const;

  /// Takes a new move out of `plan` and `stored` again if too many are under way.
  void execute(moves::MovePlan& plan, model::StoredState& stored,
               const engine::ClusterState& before) const;

  ConditionState condition(const moves::MovePlan& plan) const;

 private:
  Result<> move(const model::Pod& pod, const model::StoredState& stored) const;
  Result<> evict(const model::Pod& pod, bool dry_run) const;
  void note_refusal(const model::Pod& pod, const Error& error) const;
};

}  // namespace na::controllers
