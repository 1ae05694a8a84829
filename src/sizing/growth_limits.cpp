#include "sizing/growth_limits.h"

#include <algorithm>
#include <ranges>

namespace na::sizing {
namespace {

constexpr std::array kParts{&Size::request, &Size::limit};

/// `room` gives the limit on growth of requests or limits from what the quota has free of them.
template <class Room>
GrowthLimit from_quota(const model::Quota& quota, Room room) {
  GrowthLimit growth_limit{Reason::kResourceQuota, "ResourceQuota " + quota.name};
  for (const Resource resource : model::kResources) {
    for (const auto part : kParts) {
      const Amount free = quota.free[resource].*part;
      if (free < model::kLargestAmount)
        growth_limit.room[resource].*part = room(resource, part, free);
    }
  }
  return growth_limit;
}

struct Totals {
  Amount sum = 0;
  Amount largest = 0;
};

Totals totals_of(const model::Target& target, Resource resource, Amount Size::* part) {
  Totals totals;
  for (const auto& pod : target.pods) {
    const Amount total = held_by(*pod, resource).*part;
    totals = {totals.sum + total, std::max(totals.largest, total)};
  }
  return totals;
}

/// None while a kill is unanswered, since a StatefulSet's next pod waits for that very rescue.
std::int64_t replicas_to_come(const model::Target& target, const Plan& plan) {
  const auto answers_kill = [](const ResourcePlan& item) {
    return item.grows() && item.decision.recommended.reason == Reason::kOomKill;
  };
  for (const PodPlan& pod : plan) {
    if (std::ranges::any_of(pod.items, answers_kill)) return 0;
  }
  const std::int64_t present =
      std::ranges::count_if(target.pods, [](const auto& pod) { return !pod->finished; });
  return std::max<std::int64_t>(target.update.wanted - present, 0);
}

}  // namespace

Amount growth_of(const PodPlan& plan, Resource resource, Amount Size::* part) {
  if (!plan.changes()) return 0;
  std::vector<model::Container> grown = plan.result();
  for (const auto& [next, before] : std::views::zip(grown, plan.pod->containers)) {
    Amount& amount = next.spec[resource].*part;
    amount = std::max(amount, held_by(*plan.pod, before, resource).*part);
  }
  return pod_total(*plan.pod, grown, resource).*part - held_by(*plan.pod, resource).*part;
}

GrowthBudget::GrowthBudget(const model::Target& target, const Plan& plan) : target_(target) {
  const std::int64_t surge = target.update.surge;
  const std::int64_t missing = replicas_to_come(target, plan);
  for (const model::Quota& quota : target.quotas) {
    quota_shares_.push_back(from_quota(quota, [&](Resource resource, auto part, Amount free) {
      const auto growing = std::ranges::count_if(
          plan, [&](const PodPlan& pod) { return growth_of(pod, resource, part) > 0; });
      // Replicas that are still to come need their template's size, if that fits. A surge pod is
      // created as large as the others will then be.
      const Amount each = total_of(target.template_containers, resource).*part;
      const Amount reserved = each > 0 ? std::clamp<Amount>(free / each, 0, missing) * each : 0;
      return (free - reserved - surge * totals_of(target, resource, part).largest) /
             std::max<Amount>(growing + surge, 1);
    }));
  }
}

std::vector<GrowthLimit> GrowthBudget::for_pod(const PodPlan& plan) const {
  std::vector<GrowthLimit> growth_limits = quota_shares_;
  const model::NodeRoom* host = target_.node_of(*plan.pod);
  if (host == nullptr) return growth_limits;
  const auto taken = taken_.find(plan.pod->node);
  for (const Resource resource : model::kResources) {
    if (host->node.allocatable[resource] == 0) continue;
    const Amount wanted = pod_total(*plan.pod, plan.result(), resource).request;
    GrowthLimit& node = growth_limits.emplace_back(
        wanted > host->node.allocatable[resource] ? Reason::kNodeTooSmall : Reason::kNodeFull,
        "node " + host->node.name);
    node.room[resource].request =
        host->free[resource] - (taken == taken_.end() ? 0 : taken->second[resource]);
  }
  return growth_limits;
}

void GrowthBudget::take(const PodPlan& constrained) {
  // A LimitRange can make a pod grow that was not counted when the shares were made.
  for (const Resource resource : model::kResources) {
    for (const auto part : kParts) {
      const Amount taken = quota_taken_[resource].*part += growth_of(constrained, resource, part);
      for (const auto& [share, quota] : std::views::zip(quota_shares_, target_.quotas)) {
        Amount& room = share.room[resource].*part;
        if (room < model::kLargestAmount) room = std::min(room, quota.free[resource].*part - taken);
      }
    }
  }
  if (target_.node_of(*constrained.pod) == nullptr) return;
  for (const Resource resource : model::kResources) {
    taken_[constrained.pod->node][resource] += growth_of(constrained, resource, &Size::request);
  }
}

std::vector<GrowthLimit> growth_limits_at_creation(const model::Target& target,
                                                   const model::Pod& pod, bool on_present_nodes) {
  std::vector<GrowthLimit> growth_limits;
  growth_limits.reserve(target.quotas.size() + 1);
  const Amount pods = std::max<Amount>(target.update.wanted + target.update.surge, 1);
  for (const model::Quota& quota : target.quotas) {
    growth_limits.push_back(from_quota(quota, [&](Resource resource, auto part, Amount free) {
      // A tight quota stops growth. It is no reason to give a pod less than the one before it.
      const auto [sum, largest] = totals_of(target, resource, part);
      return std::max((free + sum) / pods, largest) - pod_total(pod, resource).*part;
    }));
  }
  if (!on_present_nodes) return growth_limits;
  GrowthLimit& largest = growth_limits.emplace_back(Reason::kNodeTooSmall, "its nodes");
  for (const Resource resource : model::kResources) {
    Amount most = 0;
    for (const auto& [name, host] : target.nodes)
      most = std::max(most, host.beside_daemons[resource]);
    if (most > 0) largest.room[resource].request = most - pod_total(pod, resource).request;
  }
  return growth_limits;
}

model::Quota once_settled(model::Quota quota, const model::NamespaceUsage& namespace_usage) {
  // Counting afresh also covers a pod that has just gone.
  for (const Resource resource : model::kResources) {
    for (const auto part : kParts) {
      Amount staying = 0;
      for (const auto& [priority_class, share] : namespace_usage.by_priority_class) {
        if (quota.counts(priority_class)) staying += share.staying[resource].*part;
      }
      Amount& free = quota.free[resource].*part;
      free = std::max(free, quota.hard[resource].*part - staying);
    }
  }
  return quota;
}

std::vector<GrowthLimit> growth_limits_at_admission(
    const model::Pod& pod, std::span<const model::Quota> quotas, std::int64_t missing,
    std::optional<model::PerResource<Amount>> free) {
  std::vector<GrowthLimit> growth_limits;
  growth_limits.reserve(quotas.size() + 1);
  for (const model::Quota& quota : quotas) {
    growth_limits.push_back(from_quota(quota, [&](Resource resource, auto part, Amount left) {
      return left / std::max<Amount>(missing, 1) - pod_total(pod, resource).*part;
    }));
  }
  if (!free) return growth_limits;
  GrowthLimit& node = growth_limits.emplace_back(Reason::kNodeFull, "node " + pod.node);
  for (const Resource resource : model::kResources) {
    node.room[resource].request = (*free)[resource] - pod_total(pod, resource).request;
  }
  return growth_limits;
}

}  // namespace na::sizing
