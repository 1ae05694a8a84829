#pragma once

// Every sizing rule, in the order in which they run. A later rule has the last word. `explain`
// prints these names, and docs/safety.md has the promises that they keep together.
//
// Rules are inline, and only sizing/rules.cpp includes this, since 400,000 sizes go through each of
// them at every tick.

#include <array>

#include "sizing/rules/admission.h"
#include "sizing/rules/api_refusal.h"
#include "sizing/rules/blocked_by_pending_resize.h"
#include "sizing/rules/canary.h"
#include "sizing/rules/claim_on_node.h"
#include "sizing/rules/coexist_with_hpa.h"
#include "sizing/rules/confirm_limit.h"
#include "sizing/rules/cuts_on_hold.h"
#include "sizing/rules/file_cache.h"
#include "sizing/rules/fixed_size.h"
#include "sizing/rules/full_node.h"
#include "sizing/rules/gone_pods_peak.h"
#include "sizing/rules/guaranteed_qos.h"
#include "sizing/rules/hand_back.h"
#include "sizing/rules/harmful_cut.h"
#include "sizing/rules/horizontal_autoscaler.h"
#include "sizing/rules/jvm_metrics.h"
#include "sizing/rules/kubelet_refusal.h"
#include "sizing/rules/limit.h"
#include "sizing/rules/limit_above_hpa_target.h"
#include "sizing/rules/limit_covers_peak.h"
#include "sizing/rules/limit_range.h"
#include "sizing/rules/limit_ratio.h"
#include "sizing/rules/lowered_minimum.h"
#include "sizing/rules/manual_raise.h"
#include "sizing/rules/min_and_max.h"
#include "sizing/rules/minimum_fits_node.h"
#include "sizing/rules/minimum_on_larger_node.h"
#include "sizing/rules/minimum_too_large.h"
#include "sizing/rules/near_limit.h"
#include "sizing/rules/node_headroom.h"
#include "sizing/rules/node_share.h"
#include "sizing/rules/not_ready.h"
#include "sizing/rules/oom_kill.h"
#include "sizing/rules/oom_margin.h"
#include "sizing/rules/owner_reverts.h"
#include "sizing/rules/pacing.h"
#include "sizing/rules/pending_resize.h"
#include "sizing/rules/pod_level_resources.h"
#include "sizing/rules/quota_and_node_room.h"
#include "sizing/rules/recommend_only.h"
#include "sizing/rules/resize_trouble.h"
#include "sizing/rules/revert_cut.h"
#include "sizing/rules/room_for_replacement.h"
#include "sizing/rules/runtime_heap.h"
#include "sizing/rules/start_up_boost.h"
#include "sizing/rules/start_up_limit.h"
#include "sizing/rules/stay_burstable.h"
#include "sizing/rules/strategy.h"
#include "sizing/rules/usage_estimate.h"
#include "sizing/rules/withdraw_resize.h"

namespace na::sizing {

template <class Function>
struct Rule {
  std::string_view name;
  Function* apply;
};

// A rule reads nothing but its arguments.
using InputRule = Rule<void(std::span<ResourceDraft>, PodContext&)>;
using SizeRule = Rule<void(SizeDecision&, const SizeInput&)>;
using ResourceRule = Rule<void(ResourceDraft&, const PodContext&)>;
using ConstraintRule = Rule<void(PodPlan&, const Constraints&)>;
using OutcomeRule = Rule<void(ResourcePlan&, const PodContext&)>;

/// 1. What bears on a whole pod, before any size is chosen. These adjust the input of the rest.
inline constexpr auto kInputRules = std::to_array<InputRule>({
    {"FileCache", rules::file_cache},
    {"JVMMetrics", rules::jvm_metrics},
    {"CoexistWithHPA", rules::coexist_with_hpa},
    {"LimitAboveHPATarget", rules::limit_above_hpa_target},
    {"BlockedByPendingResize", rules::blocked_by_pending_resize},
    {"MinimumFitsNode", rules::minimum_fits_node},
    {"ClaimOnNode", rules::claim_on_node},
    {"NodeHeadroom", rules::node_headroom},
});

/// 2. What it should have, and how far it may go toward that now.
inline constexpr auto kRecommendRules = std::to_array<SizeRule>({
    {"UsageEstimate", rules::usage_estimate},
    {"NearLimit", rules::near_limit},
    {"OOMMargin", rules::oom_margin},
    {"OOMKill", rules::oom_kill},
    {"MinAndMax", rules::min_and_max},
    {"Pacing", rules::pacing},
    {"NodeShare", rules::node_share},
});

/// 3. What a cut may not take, and the limit that goes with the request.
inline constexpr auto kCutGuards = std::to_array<SizeRule>({
    {"GonePodsPeak", rules::gone_pods_peak},
    {"RuntimeHeap", rules::runtime_heap},
    {"NotReady", rules::not_ready},
    {"CutsOnHold", rules::cuts_on_hold},
    {"HarmfulCut", rules::harmful_cut},
    {"ManualRaise", rules::manual_raise},
    {"GuaranteedQoS", rules::guaranteed_qos},
    {"Limit", rules::limit},
});

/// 4. What goes ahead of pacing, and what the state of the pod puts off.
inline constexpr auto kOverrides = std::to_array<SizeRule>({
    {"LoweredMinimum", rules::lowered_minimum},
    {"Canary", rules::canary},
    {"RevertCut", rules::revert_cut},
    {"LimitCoversPeak", rules::limit_covers_peak},
    {"StartUpLimit", rules::start_up_limit},
    {"ConfirmLimit", rules::confirm_limit},
    {"PendingResize", rules::pending_resize},
    {"RecommendOnly", rules::recommend_only},
});

/// 5. Whether it is ours to change, whether that can be done in place, and what has been refused.
inline constexpr auto kResourceRules = std::to_array<ResourceRule>({
    {"HorizontalAutoscaler", rules::horizontal_autoscaler},
    {"OwnerReverts", rules::owner_reverts},
    {"FixedSize", rules::fixed_size},
    {"MinimumTooLarge", rules::minimum_too_large},
    {"Strategy", rules::strategy},
    {"MinimumOnLargerNode", rules::minimum_on_larger_node},
    {"WithdrawResize", rules::withdraw_resize},
    {"HandBack", rules::hand_back},
    {"StartUpBoost", rules::start_up_boost},
    {"KubeletRefusal", rules::kubelet_refusal},
    {"APIRefusal", rules::api_refusal},
});

/// 6. What admission and the node allow. New pods go through these too.
inline constexpr auto kConstraintRules = std::to_array<ConstraintRule>({
    {"LimitRange", rules::limit_range},
    {"PodLevelResources", rules::pod_level_resources},
    {"QuotaAndNodeRoom", rules::quota_and_node_room},
    {"LimitRatio", rules::limit_ratio},
    {"StayBurstable", rules::stay_burstable},
    {"Admission", rules::admission},
});

/// 7. What follows for a pod that cannot have what it should.
inline constexpr auto kOutcomeRules = std::to_array<OutcomeRule>({
    {"FullNode", rules::full_node},
    {"ResizeTrouble", rules::resize_trouble},
    {"RoomForReplacement", rules::room_for_replacement},
});

}  // namespace na::sizing
