#include "podgroups/readiness.h"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "base/text.h"

namespace na::podgroups {
namespace {

using model::Pod;
using Usable = std::function<bool(const Pod*)>;

/// Bounds the recursion, as any tenant may write a group.
constexpr int kDeepestSubgroup = 64;

std::vector<Batch> leaf_batches(std::int64_t minimum, std::span<const Pod* const> members,
                                const Usable& usable) {
  std::vector<Batch> batches(1);
  for (const Pod* pod : members | std::views::filter(std::cref(usable))) {
    (std::ssize(batches.front()) < minimum ? batches.front() : batches.emplace_back())
        .push_back(pod);
  }
  if (std::ssize(batches.front()) < minimum) batches.clear();
  return batches;
}

/// A pod that names none of the leaves is in no batch, as KAI never places it.
class SubgroupTree {
 public:
  SubgroupTree(const model::GroupSpec& group, std::span<const Pod* const> members) {
    std::set<std::string_view> names{""};
    for (const model::Subgroup& subgroup : group.subgroups) {
      if (names.insert(subgroup.name).second) children_[subgroup.parent].push_back(&subgroup);
    }
    for (const Pod* pod : members) {
      for (const model::Membership& membership : pod->scheduling->memberships) {
        if (membership.kind == model::GroupKind::kKai) pods_[membership.subgroup].push_back(pod);
      }
    }
  }

  std::vector<Batch> batches(const model::Subgroup& subgroup, const Usable& usable, int depth) {
    const std::vector<const model::Subgroup*>& children = children_[subgroup.name];
    if (children.empty())
      return leaf_batches(subgroup.min_member.value_or(0), pods_[subgroup.name], usable);
    if (depth == kDeepestSubgroup) return {};
    std::vector<std::vector<Batch>> ready;
    for (const model::Subgroup* child : children) {
      if (auto own = batches(*child, usable, depth + 1); !own.empty())
        ready.push_back(std::move(own));
    }
    return merged(std::move(ready), subgroup.min_subgroups.value_or(std::ssize(children)));
  }

 private:
  /// The children that lack the fewest pods make up the minimum.
  static std::vector<Batch> merged(std::vector<std::vector<Batch>> ready, std::int64_t minimum) {
    if (std::ssize(ready) < minimum) return {};
    std::ranges::stable_sort(ready, {}, [](const std::vector<Batch>& child) {
      return std::ranges::count(child.front(), false,
                                [](const Pod* pod) { return pod->scheduling->bound; });
    });
    std::vector<Batch> all(1);
    for (const std::vector<Batch>& child : ready)
      (minimum-- > 0 ? all.front() : all.emplace_back()).append_range(child.front());
    for (const std::vector<Batch>& child : ready) all.append_range(child | std::views::drop(1));
    return all;
  }

  std::map<std::string_view, std::vector<const model::Subgroup*>> children_;
  std::map<std::string_view, Batch> pods_;
};

}  // namespace

std::map<GroupName, std::vector<const model::Pod*>> members_by_group(
    std::span<const PodPointer> pods) {
  std::map<GroupName, std::vector<const model::Pod*>> members;
  for (const PodPointer& pod : pods) {
    if (!pod->scheduling || !pod->scheduling->live) continue;
    for (const model::Membership& membership : pod->scheduling->memberships) {
      members[{membership.kind, pod->scheduling->ns, membership.group}].push_back(pod.get());
    }
  }
  return members;
}

std::vector<Batch> batches_of(const model::GroupSpec& group, std::span<const Pod* const> members,
                              const Usable& usable) {
  if (group.subgroups.empty()) return leaf_batches(group.min_member, members, usable);
  return SubgroupTree(group, members).batches({.min_subgroups = group.min_subgroups}, usable, 0);
}

Readiness readiness_of(const model::GroupSpec& group, std::span<const Pod* const> members) {
  const auto ungated = [](const Pod* pod) { return pod->scheduling->other_gates.empty(); };
  return {!batches_of(group, members, ungated).empty(), std::ranges::count_if(members, ungated)};
}

std::string describe_wait(const model::GroupSpec& group,
                          std::span<const model::Pod* const> members) {
  const std::int64_t ungated = readiness_of(group, members).ungated;
  std::string text =
      fmt::format("{} of the {} members needed are ungated", ungated, group.min_member);
  if (const std::int64_t absent = group.min_member - std::ssize(members); absent > 0) {
    text += fmt::format("; {} must still be created", counted(absent, "pod"));
  }
  const auto gated = std::ranges::find_if(
      members, [](const model::Pod* pod) { return !pod->scheduling->other_gates.empty(); });
  if (gated == members.end()) return text;
  text += fmt::format("; {} waits on the gate {}", (*gated)->name,
                      fmt::join((*gated)->scheduling->other_gates, ", "));
  if (const std::int64_t others = std::ssize(members) - ungated - 1; others > 0) {
    text += fmt::format(" (and {} gated)", counted(others, "other pod"));
  }
  return text;
}

}  // namespace na::podgroups
