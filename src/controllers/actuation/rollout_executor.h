#pragma once

#include <optional>
#include <stop_token>

#include "controllers/autoscaler/status_publisher.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "rollout/planner.h"

namespace na::controllers {

/// Carries out one tick's Course for one autoscaler. It never evicts: the workload's own controller
/// replaces the pods.
struct Roller {
  Context& context;
  Publisher& publisher;
  const api::Autoscaler& autoscaler;
  const model::Target& target;
  const std::stop_token& stop;

  /// Updates `course` with what was done. Returns how a rollout stands, if one is called for.
  std::optional<Verdict> follow(rollout::Course& course, const model::Ledger& previous) const;

 private:
  std::optional<Verdict> start(rollout::Course& course) const;
  std::optional<Verdict> stamp(const std::string& value) const;
  std::optional<Verdict> remove(const model::Pod& pod) const;
  void announce(const std::string& reason, const std::string& message) const;
};

}  // namespace na::controllers
