#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/resource.h"

// What decides whether a batch scheduler would place a pod, given the nodes.
namespace na::model {

/// Millionths of a GPU, millicores and bytes.
using QueueAmounts = std::array<Amount, 3>;

/// The limit or quota of a resource that has none. Sums stop here, so two never overflow.
inline constexpr Amount kUnlimited = Amount{1} << 61;

struct QueueCap {
  QueueAmounts most{kUnlimited, kUnlimited, kUnlimited};
  QueueAmounts allocated{};  ///< By the queue's status, which includes its children.
};

struct KaiQueue {
  std::string name;
  std::string parent;
  QueueCap limit;  ///< For all pods.
  QueueCap quota;  ///< For those that cannot be preempted.
};

struct PriorityClass {
  std::string name;
  std::int64_t value = 0;
  bool global_default = false;
};

enum class Preemptibility : std::uint8_t {
  kByPriority,
  kPreemptible,
  kNonPreemptible,
  kSemiPreemptible,  ///< Only the members beyond the group's minimum can be preempted.
};

struct Subgroup {
  std::string name;
  std::string parent;
  std::optional<std::int64_t> min_member;     ///< If it has no children. Unset means 0.
  std::optional<std::int64_t> min_subgroups;  ///< If it has some. Unset means all.
};

/// A pod group of any kind. All but `min_member` is KAI's.
struct GroupSpec {
  std::int64_t min_member = 1;  ///< Subgroups replace it.
  std::vector<Subgroup> subgroups;
  std::optional<std::int64_t> min_subgroups;
  std::string queue;
  std::string priority_class;
  Preemptibility preemptibility = Preemptibility::kByPriority;
  bool refused_by_queue = false;  ///< By the scheduler's last verdict.
};

}  // namespace na::model
