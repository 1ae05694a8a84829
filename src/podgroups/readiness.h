#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/pod.h"
#include "model/queueing.h"

namespace na::podgroups {

struct GroupName {
  model::GroupKind kind{};
  std::string ns;
  std::string name;

  auto operator<=>(const GroupName&) const = default;
};

using PodPointer = std::shared_ptr<const model::Pod>;

/// The live members of each group that any of `pods` names.
std::map<GroupName, std::vector<const model::Pod*>> members_by_group(
    std::span<const PodPointer> pods);

/// Pods that are placed together or not at all.
using Batch = std::vector<const model::Pod*>;

/// The order in which a gang scheduler takes the `usable` members: the group's minimum, then each
/// optional subgroup's, then the rest one by one. Empty if they do not reach the minimum. Earlier
/// members are taken first.
std::vector<Batch> batches_of(const model::GroupSpec& group,
                              std::span<const model::Pod* const> members,
                              const std::function<bool(const model::Pod*)>& usable);

struct Readiness {
  bool ready = false;
  std::int64_t ungated = 0;  ///< Our own gate does not count.
};

/// A group is ready when its ungated members reach its minimum, or those of enough subgroups.
Readiness readiness_of(const model::GroupSpec& group, std::span<const model::Pod* const> members);

/// "3 of 4 members are ungated; train-3 waits on example.com/data".
std::string describe_wait(const model::GroupSpec& group,
                          std::span<const model::Pod* const> members);

}  // namespace na::podgroups
