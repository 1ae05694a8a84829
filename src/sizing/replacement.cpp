#include "sizing/replacement.h"

#include <algorithm>
#include <map>

namespace na::sizing {
namespace {

using model::Amount;

/// Go's collector lets memory grow to GOMEMLIMIT, so usage near that says nothing about need.
bool follows_go_limit(const Situation& s) {
  const auto limit = static_cast<double>(s.runtime.go.memory);
  return s.resource == model::Resource::kMemory && s.demand.peak >= 0.8 * limit &&
         s.demand.peak <= 1.1 * limit;
}

}  // namespace

Situation by_replacement(Situation situation, const Succession& succession) {
  estimate::Demand& demand = situation.demand;
  const estimate::Lasting lasting =
      succession.keeps_place ? demand.lasting : demand.lasting_of_busiest;
  demand.need = lasting.need;
  demand.peak = lasting.peak;
  demand.rule = Reason::kDailyPeaks;
  demand.last_cut = succession.rolled_at;
  demand.oom_floor = succession.oom_floor;
  demand.learned_margin = false;
  demand.slack = demand.siblings_need = 0;
  situation.policy.scale_down = situation.policy.scale_down_by_rollout;
  situation.spec = situation.in_force;
  situation.resize = model::ResizeState::kNone;
  situation.may_lower_limit = true;
  situation.starting = false;
  return situation;
}

Successor successor_of(const Situation& situation, const Decision& decision,
                       const Succession& succession) {
  const auto bounded = [&](Amount amount) { return std::min(amount, situation.policy.max); };
  const Amount floor = bounded(succession.oom_floor);
  const Amount limit = situation.in_force.limit;
  Situation lasting = situation;
  lasting.demand.peak = std::max(situation.demand.peak, situation.demand.lasting.peak);
  const Amount clearance = std::max(std::min(limit, lowest_limit(lasting)), floor);
  return {
      .paced = decision.paced.request < floor ? Proposal{floor, Reason::kOomKill} : decision.paced,
      .recommended = std::max(decision.recommended.request, floor),
      .lasting = bounded(round_up(situation.resource, situation.demand.lasting.need)),
      .clearance = clearance,
      .least_limit = situation.demand.start_seen ? clearance : std::max(limit, floor),
      .held_go_value = follows_go_limit(situation) ? situation.runtime.go.memory : 0,
      .temporary = situation.starting || decision.paced.reason == Reason::kManualRaise,
      .peak = lasting.demand.peak};
}

void discount_the_unsized(Plan& plan) {
  std::map<std::pair<std::string_view, model::Resource>, Amount> most_given;
  for (const PodPlan& pod : plan) {
    for (const Item& item : pod.items) {
      if (!pod.pod->sized_at_birth || !item.successor) continue;
      Amount& most = most_given[{item.container->name, item.resource}];
      most = std::max(most, item.successor->paced.request);
    }
  }
  for (PodPlan& pod : plan) {
    for (Item& item : pod.items) {
      const auto most = most_given.find({item.container->name, item.resource});
      if (pod.pod->sized_at_birth || !item.successor || most == most_given.end()) continue;
      Successor& successor = *item.successor;
      const Amount enough = std::max(most->second, successor.recommended);
      if (successor.paced.request <= enough) continue;
      // Whether the pod itself may be cut is still for its own pacing to say.
      if (successor.paced.request >= item.container->granted(item.resource).request)
        successor.urge = Successor::Urge::kNone;
      successor.paced.request = enough;
      successor.least_limit = successor.clearance;
    }
  }
}

}  // namespace na::sizing
