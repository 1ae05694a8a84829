#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/own_margin.h"
#include "model/pod.h"
#include "sizing/resource_claim.h"
#include "sizing/size_input.h"

namespace na::sizing {

/// What one resource of one container would need if its pod were replaced now.
struct Replacement {
  enum class Need : std::uint8_t {
    kNone,
    kForSize,  ///< The pod should be replaced, if that gives it another size.
    kAlways,
  };

  Proposal paced;
  model::Amount recommended = 0;
  model::Amount lasting = 0;      ///< A request that would cover the multi-day peak.
  model::Amount clearance = 0;    ///< The least limit that usage calls for.
  model::Amount least_limit = 0;  ///< The same, or more while a limit may not be lowered.
  model::Amount held_go_value =
      0;  ///< A GOMEMLIMIT that usage follows, and that must not follow it.
  model::Amount fits = model::kLargestAmount;  ///< The most that its present node could give it.
  bool resizable = true;                       ///< In place.
  Need need = Need::kNone;
  Reason cause{};  ///< Of the need.
  /// Its pod is kept above its need for a passing reason of its own, which a new pod will not have.
  bool temporary = false;
  double peak = 0;  ///< Of usage, over several days.
};

/// The API server's refusal of a change to one resource of one container.
struct Refusal {
  std::string message;
  bool grew = false;
  model::Amount distance = 0;  ///< From the size that it had.
  Proposal recommended;
  /// False if any resize of the pod would have been refused, which says nothing of new pods.
  bool about_size = true;
  int count = 1;  ///< In a row.
  Instant retry_at;
  bool of_limit = true;  ///< False if it may have been the request alone that was refused.
  /// kInfeasible if it was for the pod's node, as a kubelet would have said before Kubernetes 1.36.
  Reason reason = Reason::kRefused;
};

/// What a container's latest memory sample is made of.
struct MemoryParts {
  float unreclaimable = 0;
  float file_cache = 0;
};

/// The decision for one resource of one container.
struct ResourcePlan {
  const model::Container* container = nullptr;  ///< In the plan's pod.
  model::Resource resource{};
  SizeDecision decision;
  double least_change = 0;  ///< As a share of the request.
  std::string bound_by;     ///< The object behind `decision.reason`, such as "LimitRange small".
  std::optional<Replacement>
      replacement;  ///< Unset where new pods are left as their template has them.

  double need = 0;  ///< With its margin, before any bound.
  Reason need_rule{};
  model::Amount least_step = 0;
  std::shared_ptr<const Refusal> refusal;  ///< The latest, until a change like it is accepted.
  std::optional<ContainerShare> share;     ///< Set if its request follows from that.
  std::optional<model::OwnMargin> own_margin;
  std::optional<MemoryParts> cache;  ///< Set if file cache is a notable part of its usage.
  bool coexists = false;             ///< An HPA scales on it, and it is sized by total load.
  std::optional<model::Size>
      boosted_from;  ///< What `decision.next` is to go back to after a start.

  model::Size before() const { return container->spec[resource]; }
  bool changes() const { return decision.next != before(); }
  bool grows() const {
    return decision.next.request > before().request || decision.next.limit > before().limit;
  }
  /// Whether the API server's refusal is what holds it back.
  bool is_refused() const { return refusal && decision.reason == refusal->reason; }
  /// What the container's `boosted_from` must be before this change is made.
  std::optional<model::Size> boost_record() const {
    if (resource != model::Resource::kCpu || !changes()) return container->boosted_from;
    if (boosted_from) return boosted_from;
    return container->is_boosted() ? container->boosted_from : std::nullopt;
  }
  model::Amount distance() const {
    return std::max(std::abs(decision.next.request - before().request),
                    std::abs(decision.next.limit - before().limit));
  }

  /// How far a node or a namespace rule keeps it below its recommendation.
  model::Amount shortfall() const {
    const bool bound = !bound_by.empty() && is_obstacle(decision.reason);
    return bound ? std::max<model::Amount>(decision.recommended.request - decision.next.request, 0)
                 : 0;
  }
  void hold(Reason reason) {
    decision.next = before();
    decision.reason = reason;
  }

  /// The same, but its limit still rises as far as a rescue needs.
  void hold_request(Reason reason) {
    hold(reason);
    decision.next.limit = std::max(decision.next.limit, decision.needed_limit);
  }
};

/// What a pod asks of its node, for the containers that share in one of its resources.
struct PodClaim {
  static constexpr std::ptrdiff_t kMostContainers = 32;

  ResourceClaim wants;
  model::Amount request = 0;     ///< Of those containers, before this plan.
  std::uint32_t containers = 0;  ///< A bit for each of them, by its place in the pod.
  bool keeps_room = false;       ///< If not, it counts only while its node stops its growth.
  bool follows_share = false;    ///< If not, it is resized by its own rules, for now or for good.
  model::Amount covered = 0;     ///< They take no less of the node, because of an init container.

  bool has(size_t place) const {
    return std::cmp_less(place, kMostContainers) && (containers >> place & 1U) != 0;
  }
};

struct PodPlan {
  std::shared_ptr<const model::Pod> pod;
  std::vector<ResourcePlan> items;
  model::PerResource<std::optional<PodClaim>> claims;  ///< Unset for one that is not being shared.

  bool changes() const;
  /// The pod's containers with the plan applied.
  std::vector<model::Container> result() const;
  /// Null if there is none.
  const ResourcePlan* find(std::string_view container, model::Resource resource) const;
};

/// One entry for each running pod.
using Plan = std::vector<PodPlan>;

}  // namespace na::sizing
