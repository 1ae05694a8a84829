#pragma once

#include <unordered_map>

#include "controllers/autoscaler/pass_scheduler.h"
#include "controllers/checkpoint/controller.h"

namespace na::controllers {

/// Keeps a Reconciler for every NeuralAutoscaler, and starts a pass for each at every tick,
/// whenever the watch shows a kill, and when a node's plan has news for it. It serves one term as
/// the leader: what it remembers is out of date once another replica has led.
class AutoscalerController {
 public:
  explicit AutoscalerController(Context& context);
  ~AutoscalerController();

  /// Returns once the work is handed out, and waits for no source. Call it from one thread, with
  /// the cluster synced.
  void tick(const std::stop_token& stop);

  /// Stops for good, and writes as many checkpoints as there is time for.
  void shut_down(Duration within);

 private:
  struct Known {
    std::shared_ptr<Reconciler> reconciler;
    std::uint64_t source_key = 0;
    bool by_policy = false;
    /// Its workload, if deleting it is to restore that.
    std::unique_ptr<std::string> to_hand_back;
  };

  Result<> learn_resize_support(const std::stop_token& stop);
  std::optional<ConditionState> doubt();
  std::vector<ResolvedJob> resolve_jobs();
  /// Returns the UIDs of the new ones.
  std::vector<std::string> add_reconcilers_for(const std::vector<ResolvedJob>& jobs);
  void hand_history_to(const std::vector<std::string>& newcomers);
  void forget_all_but(const std::vector<ResolvedJob>& jobs);
  void answer_kills();
  void plan_nodes();
  void read_neighbours(const std::stop_token& stop);
  std::shared_ptr<Reconciler> reconciler_with(nodes::WorkloadId id);
  void stop_workers();

  Context& context_;
  std::optional<model::ResizeSupport> support_;
  Duration support_learned_at_{};
  ClockWatch clock_;
  Duration clock_jumps_{};
  std::optional<Duration> clock_jumped_at_;  ///< An uptime.
  std::uint64_t ticks_ = 0;
  std::mutex mutex_;  ///< Held to change the map, and to read it from any thread but the tick's.
  std::unordered_map<std::string, Known> reconcilers_;  ///< By UID.
  std::vector<std::shared_ptr<Reconciler>> by_id_;      ///< The same, in order.
  CheckpointController checkpoints_;
  PassScheduler scheduler_;
  NeighbourUsage neighbours_;  ///< Only its reader touches it.
  std::jthread kill_watcher_;
  std::jthread node_planner_;
  std::jthread neighbour_reader_;
  std::jthread room_releaser_;
};

}  // namespace na::controllers
