#pragma once

#include <optional>

#include <boost/container/small_vector.hpp>

#include "estimate/usage_estimate.h"
#include "model/pod.h"
#include "model/settings.h"
#include "sizing/pacing.h"

namespace na::sizing {

using model::Amount;
using model::Resource;
using model::Size;

/// A size that someone else chose, in the template or on the pod.
struct ManualRaise {
  model::Size size;
  Instant until;
};

/// A container's part of its pod's NodeShare.
struct ContainerShare {
  Amount request = 0;  ///< 0 for no change.
  Amount new_pod_request = 0;
  bool grows_alone = false;
  bool node_is_short = false;
  bool growth_waits = false;
};

/// What has come of earlier cuts. An amount of 0 is none.
struct CutRecord {
  Amount floor = 0;        ///< What a harmful cut has left, to any pod of the workload.
  Size take_back;          ///< What this pod had before one.
  Amount canary_from = 0;  ///< What it had before the cut that it is trying for the others.
  Amount proven = model::kLargestAmount;  ///< What a canary has passed with.
};

/// What a pod may do about a cut that is large enough for a canary.
enum class LargeCuts : std::uint8_t { kMake, kWait, kTry };

constexpr bool is_large_cut(Amount from, Amount to) { return to * 10 < from * 9; }

/// One resource of one container, and everything that bears on its size.
struct SizeInput {
  model::Resource resource{};
  estimate::UsageEstimate estimate;
  model::ResourcePolicy policy;
  model::Size spec;
  model::Size in_force;
  model::ResizeState resize = model::ResizeState::kNone;
  bool guaranteed = false;
  bool fixed_headroom = false;
  bool may_lower_limit = true;  ///< As far as Kubernetes's version goes.
  /// With `limits: Follow`, the size whose ratio of limit to request is kept.
  std::optional<model::Size> follow;
  model::Runtime runtime;  ///< What the running process believes.
  bool withdraw = false;   ///< A pending resize is to be taken back now.
  bool starting = false;   ///< Its pod is not Ready.
  /// Its size before our first change; unset if that is unknown, or someone else has resized it.
  std::optional<model::Size> original;
  std::optional<ManualRaise> manual_raise;
  model::Amount former_min = 0;  ///< A `min` that has held it up, and has been lowered since.
  Instant now;
  std::optional<ContainerShare> share;  ///< Unset if it is sized by its own need.
  /// For memory whose margin its node holds, the need with a margin of its own; otherwise 0.
  double own_need = 0;
  CutRecord cuts;
  LargeCuts large_cuts = LargeCuts::kMake;

  /// Where a change starts from. What the kubelet is holding back was never granted.
  Size from() const { return is_held_back(resize) ? in_force : spec; }
  Pacer pacer() const { return {resource, estimate, policy}; }
};

/// What one rule made of a size. Only rules that change something leave a step.
struct TraceStep {
  std::string_view rule;  ///< As sizing/rule_order.h names it.
  Size size;
  Reason reason{};
};

/// What the rules have made of one resource of one container.
struct SizeDecision {
  Proposal recommended;  ///< What it should have, whether or not it can have it now.
  Size next;             ///< What to ask for now; the spec itself if nothing changes.
  Reason reason{};       ///< Why `next` is what it is.
  Proposal paced;  ///< How far it may go now, if nothing stood in the way of a resize in place.
  /// How much of `next.limit` it needs even if its request cannot grow. A limit takes no room.
  Amount needed_limit = 0;
  /// Written by whoever runs the rules, and not by them. Most are short, and need no allocation.
  boost::container::small_vector<TraceStep, 3> trace;
  bool is_canary = false;  ///< `next` is a large cut that this pod tries first.

  void recommend(Proposal proposal) {
    recommended = proposal;
    allow(proposal);
  }
  void allow(Proposal proposal) {
    paced = proposal;
    next.request = proposal.request;
    reason = proposal.reason;
  }
  /// Adds a step to the trace if `rule` has changed the size or its reason.
  void trace_step(std::string_view rule) {
    if (trace.empty() || trace.back().size != next || trace.back().reason != reason)
      trace.emplace_back(rule, next, reason);
  }
  /// Drops every change, a rescue's too.
  void stay_at(Size size, Reason why) {
    next = size;
    reason = why;
    needed_limit = 0;
  }
  /// The request rises with it only where the QoS class ties the two.
  void raise_limit(Amount limit, bool guaranteed, Reason why) {
    next = {guaranteed ? limit : next.request, limit};
    reason = why;
    needed_limit = guaranteed ? 0 : limit;
  }
};

}  // namespace na::sizing
