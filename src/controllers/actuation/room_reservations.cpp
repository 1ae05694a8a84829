#include "controllers/actuation/room_reservations.h"

#include "base/text.h"

namespace na::controllers {
namespace {

/// Far longer than a healthy watch lags, and short enough to be only a delay if it is not.
constexpr Duration kLongestInFlight = 10s;

}  // namespace

std::vector<std::optional<nodes::Priority>> RoomReservations::prioritise(
    const model::Target& target, const sizing::Plan& plan, Instant now) {
  std::vector<std::optional<nodes::Priority>> priorities(plan.size());
  const std::scoped_lock lock(mutex_);
  ledger_.note_shortages(target, plan, now);
  for (size_t i = 0; i < plan.size(); ++i) {
    if (plan[i].changes()) priorities[i] = ledger_.priority_of(target, plan[i], now);
  }
  return priorities;
}

void RoomReservations::release_those_in_the_cache() {
  std::erase_if(in_flight_, [&](const auto& entry) {
    const auto& [uid, write] = entry;
    if (write.until == Duration::max()) return false;  // It is being written now.
    const auto pod = cluster_.pods->find(write.ns, write.name);
    const bool over = !pod || pod->uid != uid || uptime() >= write.until ||
                      parse_integer(pod->version).value_or(0) >= write.version;
    if (over) ledger_.release(uid);
    return over;
  });
}

std::vector<bool> RoomReservations::reserve(const model::Target& target,
                                            std::span<const sizing::PodPlan* const> plans) {
  std::vector<bool> reserved;
  reserved.reserve(plans.size());
  const std::scoped_lock lock(mutex_);
  release_those_in_the_cache();
  for (const sizing::PodPlan* plan : plans) {
    const model::Pod& pod = *plan->pod;
    const auto node = cluster_.host(pod.node);
    const nodes::Room room{node ? std::optional(node->free) : std::nullopt,
                           cluster_.quotas(target.ns, pod.priority_class)};
    if (const auto last = in_flight_.find(pod.uid);
        last != in_flight_.end() && last->second.in_doubt)
      in_flight_.erase(last);
    reserved.push_back(!in_flight_.contains(pod.uid) && ledger_.reserve(target, *plan, room));
    if (reserved.back()) in_flight_[pod.uid] = {target.ns, pod.name};
  }
  return reserved;
}

void RoomReservations::finish(const model::Pod& pod, const std::optional<std::string>& version) {
  const std::scoped_lock lock(mutex_);
  if (!version) {
    in_flight_.erase(pod.uid);
    ledger_.release(pod.uid);
    return;
  }
  // A write that got no answer was made on this version or not at all.
  InFlight& write = in_flight_.at(pod.uid);
  write.version = parse_integer(*version).value_or(parse_integer(pod.version).value_or(0) + 1);
  write.in_doubt = version->empty();
  write.until = uptime() + kLongestInFlight;
}

}  // namespace na::controllers
