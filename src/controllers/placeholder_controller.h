#pragma once

#include <deque>
#include <set>
#include <span>
#include <stop_token>
#include <string>

#include "base/backoff.h"
#include "controllers/gate_controller.h"
#include "controllers/held_gpus.h"
#include "controllers/placeholder_options.h"
#include "controllers/pool_finder.h"
#include "kube/events.h"

namespace na::controllers {

/// Keeps pods that ask for whole GPUs in step with the pending pods that ask for shares, so that
/// node autoscalers see the demand.
class PlaceholderController {
 public:
  /// `gates` may be null.
  PlaceholderController(Context& context, PlaceholderOptions options, const GateController* gates);

  /// Call it from one thread, with the cluster synced.
  void tick(std::span<const capacity::PodPointer> pods, const std::stop_token& stop);

 private:
  bool synced() const;
  capacity::Demand demand(std::span<const capacity::PodPointer> pods, Instant now,
                          const std::stop_token& stop);
  std::optional<std::int64_t> idle_gpus(const std::string& node, const std::stop_token& stop);
  Result<> carry_out(const capacity::PlaceholderPlan& plan, const std::stop_token& stop);
  Result<> create(const capacity::PlaceholderPlan::New& placeholder, const std::stop_token& stop);
  Result<> create_guard(const model::Pod& placeholder, const std::stop_token& stop);
  /// Returns whether this call deleted it.
  Result<bool> remove(const model::Pod& pod, const std::stop_token& stop);
  Result<> ensure_class(const std::stop_token& stop);
  void announce(const capacity::Demand& demand, const capacity::PlaceholderPlan& plan, Instant now,
                const std::stop_token& stop);

  Context& context_;
  PlaceholderOptions options_;
  const GateController* gates_;
  kube::Informer<model::GroupSpec> kai_groups_;
  kube::Informer<model::GroupSpec> plugin_groups_;
  kube::Informer<model::KaiQueue> queues_;
  kube::Informer<model::PriorityClass> classes_;
  PoolFinder pools_;
  HeldGpus held_gpus_;
  capacity::PlaceholderPlanner planner_;

  Backoff backoff_{1s, 1min};
  Instant create_from_;
  std::set<std::string> told_;  ///< A pod's UID and the message, for notices that stand.
  std::deque<std::pair<kube::ObjectReference, kube::Event>> outbox_;
};

}  // namespace na::controllers
