#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/queueing.h"

namespace na::gpu {

model::QueueAmounts sum_of(const model::QueueAmounts& a, const model::QueueAmounts& b);

/// Admits pods to KAI's queues as its scheduler would. KAI checks each group against what runs now,
/// so while nodes are lacking it blames them even for the pods that would not fit the queue later.
class QueueLedger {
 public:
  /// `queues` must outlive it.
  explicit QueueLedger(std::span<const model::KaiQueue> queues);

  bool contains(const std::string& queue) const { return accounts_.contains(queue); }

  /// For a pod that has a node, which the queue's status may not show yet. Call it before `admit`.
  void count_bound(const std::string& queue, const model::QueueAmounts& amounts, bool preemptible);

  /// Charges the queue and its ancestors, or else none of them. The error says why, for an Event.
  Result<> admit(const std::string& queue, const model::QueueAmounts& amounts, bool preemptible);

 private:
  struct Balance {
    const model::QueueCap* cap = nullptr;
    model::QueueAmounts bound{};
    model::QueueAmounts admitted{};

    /// The name of a resource that would go over the cap, or nothing.
    std::string_view exceeded_by(const model::QueueAmounts& more) const;
  };
  struct Account {
    const model::KaiQueue* queue = nullptr;
    Balance limit;
    Balance quota;
    bool has_children = false;
  };

  /// The queue, then its ancestors.
  Result<std::vector<Account*>> lineage_of(const std::string& queue);

  std::map<std::string, Account> accounts_;
};

}  // namespace na::gpu
