#include "sizing/decide.h"

#include <algorithm>

namespace na::sizing {
namespace {

using model::Amount;
using model::ResizeState;
using model::Resource;
using model::Size;

constexpr double kGrowthNearLimit = 1.2;
/// How far above the peak a limit of our making stays. It keeps usage from `is_near_limit`, so a
/// cut is never followed by a rescue.
constexpr double kLimitClearance = 1.25;

/// Stacks, metadata and code come on top of a heap.
constexpr double kGoOverhead = 1.1;
constexpr double kHeapOverhead = 1.25;
constexpr double kAboveInheritedPeak = 1.08;

Proposal at_least(Proposal proposal, Amount floor, Reason reason) {
  return proposal.request < floor ? Proposal{floor, reason} : proposal;
}

Pacer pacer(const SizeInput& s) { return {s.resource, s.estimate, s.policy}; }

/// What keeps a limit where it is, whatever the usage.
std::optional<Reason> limit_stays(const SizeInput& s) {
  if (!s.may_lower_limit) return Reason::kMemoryLimitFixed;
  if (!s.estimate.start_seen) return Reason::kStartUnseen;
  if (s.resource != Resource::kMemory) return std::nullopt;
  if (s.runtime.heap_unknown) return Reason::kHeapUnknown;
  return s.runtime.heap_percent > 0 ? std::optional(Reason::kRuntimeHeap) : std::nullopt;
}

bool limit_would_equal(Amount request, const SizeInput& s) {
  const bool follows_exactly = s.follow && s.follow->limit == s.follow->request;
  return s.spec.limit > 0 && (s.guaranteed || follows_exactly || request >= s.spec.limit);
}

Proposal recommend(const SizeInput& s) {
  Proposal wanted{round_up(s.resource, s.estimate.need), s.estimate.rule};
  const auto limit = static_cast<double>(s.in_force.limit);
  if (estimate::is_near_limit(s.estimate.usage, s.in_force.limit)) {
    wanted = {std::max(wanted.request, round_up(s.resource, limit * kGrowthNearLimit)),
              Reason::kNearLimit};
  }
  if (s.resource == Resource::kMemory && !s.fixed_headroom &&
      limit_would_equal(wanted.request, s) && wanted.reason != Reason::kNearLimit) {
    wanted = at_least(wanted, clear_of_peak(s), Reason::kOomMargin);
  }
  if (s.estimate.oom_floor > s.policy.max) return {s.policy.max, Reason::kOomAtMaximum};
  if (s.estimate.oom_floor > 0 && s.estimate.oom_floor >= wanted.request) {
    wanted = {s.estimate.oom_floor, Reason::kOomKill};
  }
  const bool near_limit = wanted.reason == Reason::kNearLimit;
  wanted = wanted.request > s.policy.max
               ? Proposal{s.policy.max, Reason::kMaximum}
               : at_least(wanted, std::max<Amount>(s.policy.min, 1), Reason::kMinimum);
  // Whichever rule asks for the most, it is a rescue until the shortage has been answered.
  if (near_limit && wanted.reason == Reason::kMinimum) wanted.reason = Reason::kNearLimit;
  if (s.estimate.oom_floor > std::max(s.in_force.request, s.in_force.limit))
    wanted.reason = Reason::kOomKill;
  return wanted;
}

/// A process may yet fill the heap that it was promised at its start.
Proposal keep_heap(Proposal proposal, Size from, const SizeInput& s) {
  if (s.resource != Resource::kMemory || proposal.request >= from.request) return proposal;
  if (s.guaranteed && s.runtime.heap_percent > 0) return {from.request, Reason::kRuntimeHeap};
  return at_least(proposal, request_for_heap(s.runtime, from), Reason::kRuntimeHeap);
}

Proposal keep_inherited_peak(Proposal proposal, Size from, const SizeInput& s) {
  const Amount floor =
      std::min({from.request, s.policy.max,
                round_up(s.resource, s.estimate.inherited_peak * kAboveInheritedPeak)});
  if (proposal.request >= floor) return proposal;
  return {pacer(s).worth_changing(from.request, floor) || from.request > s.policy.max
              ? floor
              : from.request,
          Reason::kGonePodsPeak};
}

/// A start takes more than what follows it, and whoever raised a size may know what is coming.
Proposal keep_for_others(Proposal proposal, Size from, const SizeInput& s, Instant now) {
  if (proposal.request >= from.request) return proposal;
  if (s.starting) return {from.request, Reason::kNotReady};
  if (!s.manual_raise) return proposal;
  const Amount floor = std::min({from.request, s.manual_raise->size.request, s.policy.max});
  if (proposal.request >= floor) return proposal;
  return {floor, Reason::kManualRaise, s.manual_raise->until - now};
}

/// A Guaranteed pod's request falls only as far as its limit may.
Proposal keep_guaranteed(Proposal proposal, Size from, const SizeInput& s) {
  if (!s.guaranteed || proposal.request >= from.request) return proposal;
  if (!s.follow) return {from.request, Reason::kGuaranteedQos};
  if (const auto reason = limit_stays(s)) return {from.request, *reason};
  const Amount floor = lowest_limit(s);
  if (proposal.request >= floor) return proposal;
  if (floor < from.request && pacer(s).worth_changing(from.request, floor)) {
    return {floor, Reason::kLimitNearUsage};
  }
  return {from.request,
          from.request > s.policy.max ? Reason::kLimitNearUsage : Reason::kSmallChange};
}

Amount limit_for(Amount request, Size from, const SizeInput& s) {
  if (from.limit == 0 || request == from.request) return from.limit;
  if (s.guaranteed) return request;
  if (!s.follow) return std::max(from.limit, request);
  const double ratio =
      static_cast<double>(s.follow->limit) / static_cast<double>(s.follow->request);
  const Amount followed =
      std::max(request, round_up(s.resource, static_cast<double>(request) * ratio));
  if (request > from.request) return std::max(from.limit, followed);
  if (limit_stays(s)) return from.limit;
  const Amount theirs = s.manual_raise ? s.manual_raise->size.limit : 0;
  return std::min(from.limit, std::max({followed, lowest_limit(s), theirs}));
}

SizeDecision move_to(Proposal paced, Size from, Proposal wanted, const SizeInput& s, Instant now) {
  paced = keep_for_others(keep_heap(keep_inherited_peak(paced, from, s), from, s), from, s, now);
  const Proposal next = keep_guaranteed(paced, from, s);
  SizeDecision decision{
      wanted, {next.request, limit_for(next.request, from, s)}, next.reason, paced};
  if (!s.guaranteed && needs_rescue(s, wanted)) {
    const Amount original = s.estimate.oom_floor > 0 ? s.original.value_or(Size()).limit : 0;
    decision.needed_limit = std::min(decision.next.limit, std::max(wanted.request, original));
  }
  return decision;
}

/// What only a higher `min` held goes back at once: to its need if history allows a cut, and
/// otherwise to its original size. A limit goes only as far as the original, so it needs no start
/// to have been seen.
std::optional<SizeDecision> free_from_min(Size from, Proposal wanted, SizeInput s, Instant now) {
  if (from.request > s.former_min || !s.original || !s.estimate.complete ||
      s.estimate.recently_limited)
    return std::nullopt;
  if (s.guaranteed || s.estimate.history < s.policy.scale_down.min_history) {
    wanted.request = std::max(wanted.request, std::min(s.original->request, s.policy.max));
    s.estimate.start_seen = s.estimate.start_seen || wanted.request >= s.original->request;
  }
  if (wanted.request >= from.request) return std::nullopt;
  if (s.guaranteed) s.follow = Size{1, 1};
  return move_to({wanted.request, Reason::kMinimumLowered}, from, wanted, s, now);
}

SizeDecision move_from(Size from, Proposal wanted, const SizeInput& s, Instant now) {
  const SizeDecision paced =
      move_to(pacer(s).pace(wanted, from.request, now), from, wanted, s, now);
  std::optional<SizeDecision> freed = free_from_min(from, wanted, s, now);
  if (!freed || freed->next.request >= paced.next.request) return paced;
  freed->recommended = wanted;
  return *freed;
}

/// Any change of the limit makes the kubelet set the pod's cgroup too.
SizeDecision confirm_limit(SizeDecision decision, const SizeInput& s) {
  const Amount limit = s.spec.limit + granule(s.resource);
  if (decision.next.limit != s.spec.limit || s.spec != s.in_force || s.spec.limit == 0 ||
      limit > s.policy.max)
    return decision;
  decision.next = {s.guaranteed ? limit : decision.next.request, limit};
  decision.needed_limit = s.guaranteed ? 0 : limit;
  decision.reason = Reason::kOomKill;
  return decision;
}

/// A container that restarts under a lowered CPU limit may never pass its probes.
SizeDecision restore_start_limit(SizeDecision decision, const SizeInput& s) {
  if (s.resource != Resource::kCpu || !s.starting || !s.original) return decision;
  const Amount limit = s.guaranteed ? std::min(s.original->limit, s.policy.max) : s.original->limit;
  if (decision.next.limit == 0 || decision.next.limit >= limit) return decision;
  decision.next = {s.guaranteed ? limit : decision.next.request, limit};
  decision.needed_limit = s.guaranteed ? 0 : limit;
  decision.reason = Reason::kNotReady;
  return decision;
}

/// What was never granted can be taken back without pacing, in either direction.
Size taken_back(Size to, const SizeInput& s) {
  // A limit that the user set or raised meanwhile is not ours to take back.
  const bool limit_is_ours = s.follow || s.spec.limit == s.spec.request;
  const bool lowers = to.limit < s.spec.limit;
  if (s.spec.limit == 0 || to.limit == 0 || (lowers && (!s.may_lower_limit || !limit_is_ours)))
    to.limit = s.spec.limit;
  return s.guaranteed ? Size{to.limit, to.limit} : to;
}

/// The kubelet applies a pod's resize whole or not at all, so while it holds one back, asking for
/// more is no use. A rescue goes in the same patch that withdraws the rest.
SizeDecision withdraw_or_wait(Proposal wanted, const SizeInput& s, Instant now) {
  const SizeDecision afresh = move_from(s.in_force, wanted, s, now);
  const SizeDecision wait{wanted, s.spec, Reason::kResizePending, afresh.paced};
  if (s.spec == s.in_force) {
    const bool rescues = needs_rescue(s, wanted) && afresh.next.limit > s.spec.limit;
    return s.withdraw && rescues ? afresh : wait;
  }

  const bool wants_less = s.spec.request > s.in_force.request && !s.manual_raise &&
                          s.estimate.complete && wanted.request < s.spec.request &&
                          pacer(s).worth_changing(s.spec.request, wanted.request);
  if (!wants_less && !s.withdraw) return wait;
  SizeDecision decision = afresh;
  if (!wants_less) decision.reason = Reason::kWithdrawn;
  decision.next = taken_back(wants_less ? afresh.next : s.in_force, s);
  if (decision.next.limit > 0)
    decision.next.limit = std::max(decision.next.limit, afresh.needed_limit);
  return decision.next == s.spec ? wait : decision;
}

}  // namespace

Amount clear_of_peak(const SizeInput& input) {
  return std::max(round_up(input.resource, input.estimate.peak * kLimitClearance),
                  input.estimate.oom_floor);
}

Amount lowest_limit(const SizeInput& input) {
  return std::max(clear_of_peak(input),
                  round_up(input.resource, input.estimate.inherited_peak * kLimitClearance));
}

bool needs_rescue(const SizeInput& input, Proposal wanted) {
  return is_rescue(wanted.reason) ||
         (wanted.reason == Reason::kMaximum && input.estimate.recently_limited);
}

Amount heap_with_overhead(const model::Runtime& runtime) {
  const double heap = std::max(static_cast<double>(runtime.go.memory) * kGoOverhead,
                               static_cast<double>(runtime.java_heap) * kHeapOverhead);
  return round_up(Resource::kMemory, heap + static_cast<double>(runtime.reserved) * kHeapOverhead);
}

Amount request_for_heap(model::Runtime runtime, Size size) {
  if (runtime.heap_percent > 0 && size.limit == 0) return size.request;
  // The fixed heap may be only the initial one, as with -Xms.
  const double share = static_cast<double>(size.limit) * runtime.heap_percent / 100;
  runtime.java_heap = std::max(runtime.java_heap, round_up(Resource::kMemory, share));
  return std::min(size.request, heap_with_overhead(runtime));
}

SizeDecision decide(const SizeInput& input, Instant now) {
  const Proposal wanted = recommend(input);
  if (!input.policy.resized) return {wanted, input.spec, Reason::kRecommendOnly};
  if (input.resize != ResizeState::kNone && input.resize != ResizeState::kInProgress)
    return withdraw_or_wait(wanted, input, now);

  SizeDecision decision = move_from(input.spec, wanted, input, now);
  if (input.resize != ResizeState::kNone && decision.next.request < input.spec.request) {
    return {wanted, input.spec, Reason::kResizePending, decision.paced};
  }
  decision = restore_start_limit(decision, input);
  return input.estimate.limit_in_doubt ? confirm_limit(decision, input) : decision;
}

}  // namespace na::sizing
