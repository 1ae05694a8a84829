#pragma once

#include <map>
#include <string>

#include "model/workload.h"
#include "nodes/priority.h"

namespace na::nodes {

/// What is free for one pod.
struct Room {
  std::optional<model::PerResource<model::Amount>> on_node;  ///< Unset if its node is not known.
  std::vector<model::Quota> quotas;
};

/// The one place that hands out the room on nodes and in quotas.
///
/// Each workload decides alone, from caches that do not yet show what others are about to write. So
/// two may count on the same room, and the second's resize would be Deferred or refused. Growth is
/// therefore reserved here just before it is written, and stays reserved until the caches show it.
///
/// It is pure, and not safe to share between threads.
class RoomLedger {
 public:
  /// How long a node or a quota counts as short after a plan has said so.
  static constexpr Duration kShortFor = 2min;

  /// Call for each plan that is meant to be applied, whether or not it changes anything.
  void note_shortages(const model::Target& target, const sizing::Plan& plan, Instant now);

  /// For a plan that changes something.
  Priority priority_of(const model::Target& target, const sizing::PodPlan& plan, Instant now) const;

  /// Reserves the plan's growth. False if others have taken room that it counted on: the workload
  /// should then decide again, once it can see that. `target` is what the plan was made from, and
  /// `room` is as of now, but without what is reserved. Read it after any `release`, or growth that
  /// has just been written would be in neither.
  bool reserve(const model::Target& target, const sizing::PodPlan& plan, const Room& room);

  /// Call once the caches show the resize, or it is known not to have been made.
  void release(const std::string& pod_uid);

 private:
  struct Reservation {
    std::vector<std::string> scopes;  ///< Its node and its quotas.
    model::Sizes growth;
  };

  void add(const Reservation& reservation, model::Amount sign);
  model::Sizes reserved_in(const std::string& scope) const;

  std::map<std::string, Reservation> reservations_;  ///< By the pod's UID.
  std::map<std::string, model::Sizes> reserved_;     ///< By scope.
  std::map<std::string, model::PerResource<Instant>> short_until_;
  size_t sweep_at_ = 0;
};

}  // namespace na::nodes
