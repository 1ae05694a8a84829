#pragma once

#include <atomic>

#include "controllers/actuation/queue.h"
#include "controllers/autoscaler/reconciler.h"
#include "kube/work_queue.h"

namespace na::controllers {

/// Runs Reconcilers on three pools of threads, so that none waits for another's kind of work:
/// readers wait for sources, deciders use the CPU, and the ActuationQueue waits for the API server.
/// Safe to share between threads.
class PassScheduler {
 public:
  using Pointer = std::shared_ptr<Reconciler>;

  explicit PassScheduler(Context& context);
  ~PassScheduler() { stop(); }

  /// Waits for what is running. Nothing else will.
  void stop();

  /// A tick's pass without a turn, whatever follows from it, and a read if one is due.
  void decide(const Pointer& reconciler);
  /// The same for each, once metrics-server has answered. If it has yet to answer for an earlier
  /// tick, they decide on the samples that they have. `listed` is called when they are under way.
  void decide_with_metrics(std::vector<Pointer> reconcilers, std::function<void()> listed);
  /// A pass with a turn, ahead of all that is not a rescue.
  void rescue(const Pointer& reconciler);
  /// For a workload that a node's plan has given a new size, or asked to move.
  void follow_share(const Pointer& reconciler);
  /// Also ends boosts that no autoscaler sees to.
  void retry_hand_backs();

 private:
  void write(const Pointer& reconciler, nodes::Priority priority, Duration delay);
  void read_prometheus(const Pointer& reconciler);
  void decide_on_read(const Pointer& reconciler);
  void follow_up(const Pointer& reconciler, const FollowUp& follow_up);

  Context& context_;
  std::atomic<bool> listing_ = false;
  ActuationQueue writers_;
  kube::WorkQueue deciders_;
  kube::WorkQueue prometheus_readers_;
  kube::WorkQueue metrics_reader_;
};

}  // namespace na::controllers
