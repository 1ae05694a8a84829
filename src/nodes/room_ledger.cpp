#include "nodes/room_ledger.h"

#include "sizing/growth_limits.h"

namespace na::nodes {
namespace {

using model::Amount;
using model::Reason;
using model::Resource;
using model::Size;

constexpr std::array kParts{&Size::request, &Size::limit};

/// A node's scope is its name, which has no slash.
std::string scope_of(const model::Target& target, const model::Quota& quota) {
  return target.ns + '/' + quota.name;
}

std::vector<std::string> quota_scopes(const model::Target& target) {
  std::vector<std::string> scopes;
  scopes.reserve(target.quotas.size() + 1);
  for (const model::Quota& quota : target.quotas) scopes.push_back(scope_of(target, quota));
  return scopes;
}

std::vector<std::string> scopes_of(const model::Target& target, const model::Pod& pod) {
  std::vector<std::string> scopes = quota_scopes(target);
  if (!pod.node.empty()) scopes.push_back(pod.node);
  return scopes;
}

/// The rules have judged `counted_on`. While that is still there they are not second-guessed, or a
/// plan that they always make could be put off for ever.
bool fits(Amount growth, Amount available, Amount counted_on) {
  return growth <= 0 || growth <= available || available >= counted_on;
}

}  // namespace

void RoomLedger::note_shortages(const model::Target& target, const sizing::Plan& plan,
                                Instant now) {
  for (const sizing::PodPlan& pod : plan) {
    for (const sizing::ResourcePlan& item : pod.items) {
      if (item.decision.reason == Reason::kNodeFull)
        short_until_[pod.pod->node][item.resource] = now + kShortFor;
      if (item.decision.reason != Reason::kResourceQuota) continue;
      for (const std::string& scope : quota_scopes(target))
        short_until_[scope][item.resource] = now + kShortFor;
    }
  }
  if (short_until_.size() < sweep_at_) return;
  std::erase_if(short_until_, [&](const auto& entry) {
    return std::max(entry.second.cpu, entry.second.memory) <= now;
  });
  sweep_at_ = 2 * short_until_.size() + 64;
}

Priority RoomLedger::priority_of(const model::Target& target, const sizing::PodPlan& plan,
                                 Instant now) const {
  const auto is_short_of = [&](Resource resource) {
    return !short_until_.empty() &&
           std::ranges::any_of(scopes_of(target, *plan.pod), [&](const std::string& scope) {
             const auto found = short_until_.find(scope);
             return found != short_until_.end() && now < found->second[resource];
           });
  };
  Priority soonest = Priority::kRoutine;
  for (const sizing::ResourcePlan& item : plan.items) {
    if (!item.changes()) continue;
    soonest = sooner_of(soonest, nodes::priority_of(item));
    // What a kubelet holds back holds up everything else, and a pod without a node serves nobody.
    if (item.decision.reason == Reason::kWithdrawn || plan.pod->lacks_node[item.resource])
      soonest = sooner_of(soonest, Priority::kGrowth);
    if (item.decision.next.request < item.before().request &&
        ((item.share && item.share->growth_waits) || is_short_of(item.resource)))
      soonest = sooner_of(soonest, Priority::kMakesRoom);
  }
  return soonest;
}

bool RoomLedger::reserve(const model::Target& target, const sizing::PodPlan& plan,
                         const Room& room) {
  const model::Pod& pod = *plan.pod;
  release(pod.uid);
  Reservation wanted{scopes_of(target, pod)};
  for (const Resource resource : model::kResources) {
    for (const auto part : kParts)
      wanted.growth[resource].*part = std::max<Amount>(growth_of(plan, resource, part), 0);
  }
  if (wanted.growth == model::Sizes()) return true;

  const model::NodeRoom* node = target.node_of(pod);
  for (const Resource resource : model::kResources) {
    const Size growth = wanted.growth[resource];
    if (node != nullptr && room.on_node && node->node.allocatable[resource] > 0 &&
        !fits(growth.request, (*room.on_node)[resource] - reserved_in(pod.node)[resource].request,
              node->free[resource]))
      return false;
    for (const model::Quota& quota : room.quotas) {
      const auto seen = std::ranges::find(target.quotas, quota.name, &model::Quota::name);
      const Size counted_on =
          seen != target.quotas.end() ? seen->free[resource] : model::kUnbounded;
      const Size reserved = reserved_in(scope_of(target, quota))[resource];
      const auto part_fits = [&](Amount Size::* part) {
        return fits(growth.*part, quota.free[resource].*part - reserved.*part, counted_on.*part);
      };
      if (!std::ranges::all_of(kParts, part_fits)) return false;
    }
  }
  add(wanted, 1);
  reservations_.emplace(pod.uid, std::move(wanted));
  return true;
}

void RoomLedger::release(const std::string& pod_uid) {
  if (const auto gone = reservations_.extract(pod_uid)) add(gone.mapped(), -1);
}

void RoomLedger::add(const Reservation& reservation, Amount sign) {
  for (const std::string& scope : reservation.scopes) {
    model::Sizes& sum = reserved_[scope];
    for (const Resource resource : model::kResources) {
      for (const auto part : kParts)
        sum[resource].*part += sign * reservation.growth[resource].*part;
    }
    if (sum == model::Sizes()) reserved_.erase(scope);
  }
}

model::Sizes RoomLedger::reserved_in(const std::string& scope) const {
  const auto found = reserved_.find(scope);
  return found == reserved_.end() ? model::Sizes() : found->second;
}

}  // namespace na::nodes
