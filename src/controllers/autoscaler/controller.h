#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/clock_watch.h"
#include "controllers/autoscaler/reconciler.h"
#include "controllers/checkpoint/controller.h"
#include "controllers/context.h"
#include "kube/work_queue.h"

namespace na::controllers {

/// At each tick, hands every NeuralAutoscaler's Reconciler its ReconcileJob. It serves one term as
/// the leader: what it remembers is out of date once another replica has led.
class AutoscalerController {
 public:
  explicit AutoscalerController(Context& context);
  ~AutoscalerController();

  /// Returns once the work is handed out. Call it from one thread, with the cluster synced.
  void tick(const std::stop_token& stop);

  /// Stops for good, and writes as many checkpoints as there is time for.
  void shut_down(Duration within);

 private:
  Result<> learn_resize_support(const std::stop_token& stop);
  std::optional<ConditionState> doubt();
  std::vector<ReconcileJob> assign();
  /// Returns the UIDs of the new ones.
  std::vector<std::string> add_sessions_for(const std::vector<ReconcileJob>& jobs);
  void hand_history_to(const std::vector<std::string>& newcomers);
  void forget_all_but(const std::vector<ReconcileJob>& jobs);
  void list_metrics(std::vector<ReconcileJob>& jobs, const std::stop_token& stop);
  void dispatch(ReconcileJob job);
  void follow_up(Progress progress, const std::string& uid,
                 const std::shared_ptr<Reconciler>& reconciler);
  void stop_workers();

  struct Known {
    std::shared_ptr<Reconciler> reconciler;
    std::uint64_t source_key = 0;
    bool by_policy = false;
    std::unique_ptr<std::string>
        to_hand_back;  ///< Its workload, if deleting it is to restore that.
  };

  Context& context_;
  std::optional<model::ResizeSupport> support_;
  Duration support_learned_at_{};
  ClockWatch clock_;
  Duration clock_jumps_{};
  std::optional<Duration> clock_jumped_at_;             ///< An uptime.
  std::unordered_map<std::string, Known> reconcilers_;  ///< By UID.
  CheckpointController checkpoints_;
  /// Cuts and statuses that there was no WriteBudget for.
  kube::WorkQueue backlog_;
  /// Looks again each second.
  kube::WorkQueue vigil_;
  // Two pools, so that no number of hanging Prometheus servers delays the other autoscalers.
  kube::WorkQueue queue_;
  kube::WorkQueue prometheus_queue_;
};

}  // namespace na::controllers
