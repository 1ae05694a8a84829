#pragma once

#include <deque>
#include <set>
#include <span>
#include <stop_token>
#include <string>

#include "base/backoff.h"
#include "controllers/gpu/held_gpus.h"
#include "controllers/gpu/options.h"
#include "controllers/gpu/pool_finder.h"
#include "controllers/podgroups/controller.h"
#include "kube/events.h"

namespace na::controllers {

/// Keeps pods that ask for whole GPUs in step with the pending pods that ask for shares, so that
/// node autoscalers see the demand.
class PlaceholderController {
 public:
  /// `gates` may be null.
  PlaceholderController(Context& context, PlaceholderOptions options, const GateController* gates);

  /// Call it from one thread, with the cluster synced.
  void tick(std::span<const podgroups::PodPointer> pods, const std::stop_token& stop);

 private:
  bool synced() const;
  gpu::Demand demand(std::span<const podgroups::PodPointer> pods, Instant now,
                     const std::stop_token& stop);
  std::optional<std::int64_t> idle_gpus(const std::string& node, const std::stop_token& stop);
  Result<> carry_out(const gpu::PlaceholderPlan& plan, const std::stop_token& stop);
  Result<> create(const gpu::PlaceholderPlan::New& placeholder, const std::stop_token& stop);
  Result<> create_guard(const model::Pod& placeholder, const std::stop_token& stop);
  void announce(const gpu::Demand& demand, const gpu::PlaceholderPlan& plan, Instant now,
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
  gpu::PlaceholderPlanner planner_;

  Backoff backoff_{1s, 1min};
  Instant create_from_;
  std::set<std::string> told_;  ///< A pod's UID and the message, for notices that stand.
  std::deque<std::pair<kube::ObjectReference, kube::Event>> outbox_;
};

}  // namespace na::controllers
