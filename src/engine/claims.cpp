#include "engine/claims.h"

#include <algorithm>

namespace na::engine {
namespace {

using model::Amount;
using model::Reason;
using model::Resource;

/// A kubelet that takes longer is not waited for.
constexpr Duration kLongestSettling = 30s;
constexpr Duration kNewFor = 2h;

void add_request(nodes::Claim& claim, const sizing::PodPlan& plan, Resource resource, bool applied,
                 Instant now) {
  const sizing::PodClaim& own = *plan.claims[resource];
  Amount planned = 0;
  Amount held = 0;
  bool pending = false;
  for (const model::Container& container : plan.pod->containers) {
    if (!own.has(&container - plan.pod->containers.data())) continue;
    const sizing::ResourcePlan* item = plan.find(container.name, resource);
    planned += (item != nullptr ? item->decision.next : container.spec[resource]).request;
    held += held_by(*plan.pod, container, resource).request;
    pending = pending || container.spec[resource].request != container.granted(resource).request;
  }
  const bool written = applied && plan.changes();
  claim.settling = written || (pending && plan.pod->resized_at > now - kLongestSettling);
  const Amount unwritten = claim.settling ? own.request : held;
  const Amount request = std::max(written ? planned : unwritten, own.covered);
  claim.request = static_cast<std::int32_t>(
      std::min<Amount>(sizing::in_granules(resource, request), INT32_MAX));
}

/// A pod that needs a whole node would be no better off on another.
bool leaves_room_on(const model::NodeRoom& host, const nodes::Claim& claim) {
  return claim.wants.curve.at(sizing::RequestCurve::kNeed) <
         static_cast<double>(host.beside_daemons.cpu);
}

bool would_take(const sizing::PodPlan& plan, Resource resource) {
  return std::ranges::any_of(plan.items, [&](const sizing::ResourcePlan& item) {
    return item.resource == resource && (item.grows() || item.decision.reason == Reason::kNodeFull);
  });
}

/// Returns whether its node stops any growth.
bool add_obstacles(nodes::Claim& claim, const sizing::PodPlan& plan, Resource resource,
                   ApplyResult result) {
  bool node_full = false;
  for (const sizing::ResourcePlan& item : plan.items) {
    const sizing::SizeDecision& decision = item.decision;
    if (decision.reason == Reason::kNodeFull) {
      node_full = true;
      // Its replacement must get more than it has, or a move would gain nothing.
      if (item.resource == Resource::kMemory && item.replacement &&
          decision.recommended.request <= item.replacement->fits)
        claim.lacks_memory = true;
    } else if (item.resource == resource && item.share && item.share->request != 0 &&
               (!item.changes() || result == ApplyResult::kUnknown)) {
      claim.refused_cut = claim.refused_cut || item.share->request < item.before().request;
      claim.refused_growth = claim.refused_growth || (item.share->request > item.before().request &&
                                                      is_obstacle(decision.reason));
    }
  }
  return node_full;
}

/// Without what bears on moves, which are planned with CPU.
std::optional<nodes::Claim> claim_for(Resource resource, const Snapshot& snapshot,
                                      const sizing::PodPlan& plan, ApplyResult result,
                                      Instant now) {
  const std::optional<sizing::PodClaim>& own = plan.claims[resource];
  if (!own) return std::nullopt;
  const model::Pod& pod = *plan.pod;
  const bool resized = resizes_pods(snapshot.cluster.mode);
  nodes::Claim claim{{.keeps_room = own->keeps_room,
                      .follows_share = own->follows_share && resized,
                      .moving = moves::is_moving(snapshot.cluster.stored, pod)},
                     own->wants,
                     0,
                     static_cast<float>(snapshot.settings->risk_percent / 100)};
  if (!add_obstacles(claim, plan, resource, result) && !claim.keeps_room && !claim.moving)
    return std::nullopt;
  add_request(claim, plan, resource, result == ApplyResult::kApplied, now);
  // No room is made for growth that something else would stop.
  if (!claim.follows_share && (!resized || !would_take(plan, resource)))
    claim.wants.curve.clamp(0, static_cast<float>(claim.request));
  claim.newly_sized = pod.sized_at_creation && now - pod.created_at < kNewFor;
  return claim;
}

}  // namespace

std::vector<nodes::PostedClaim> claims_of(const Snapshot& snapshot,
                                          std::span<const sizing::PodPlan> plans,
                                          std::span<const ApplyResult> results, Instant now) {
  const ClusterState& cluster = snapshot.cluster;
  const model::Settings& settings = *snapshot.settings;
  const bool moves = settings.strategy == model::Strategy::kInPlaceOrMove;
  const std::optional<moves::Obstacle> obstacle =
      moves ? moves::obstacle_to_moves(
                  {cluster.target, settings, cluster.stored, cluster.may_evict, now})
            : std::nullopt;

  std::vector<nodes::PostedClaim> claims;
  claims.reserve(plans.size());
  for (size_t i = 0; i < plans.size(); ++i) {
    const sizing::PodPlan& plan = plans[i];
    const model::Pod& pod = *plan.pod;
    const ApplyResult result = results.empty() ? ApplyResult::kPostponed : results[i];
    if (auto claim = claim_for(Resource::kMemory, snapshot, plan, result, now))
      claims.emplace_back(&pod, *claim, Resource::kMemory);
    auto claim = claim_for(Resource::kCpu, snapshot, plan, result, now);
    if (!claim) continue;
    claim->movable = moves && moves::is_movable(pod) && (!obstacle || passes_soon(*obstacle));
    claim->may_move_now = claim->movable && !obstacle && pod.ready && cluster.mode == Mode::kFull &&
                          leaves_room_on(*cluster.target.node_of(pod), *claim);
    claim->stateful =
        pod.mobility != model::Mobility::kStateless || cluster.target.kind.traits().stable_names;
    claims.emplace_back(&pod, *claim);
  }
  return claims;
}

}  // namespace na::engine
