#pragma once

#include <functional>

#include "horizontal/load_outlook.h"
#include "model/workload.h"
#include "sizing/event_history.h"
#include "sizing/scope.h"

namespace na::sizing {

/// Nothing, while there are too few samples or the latest is stale.
using UsageEstimates = std::function<std::optional<estimate::UsageEstimate>(
    const model::Pod&, const model::Container&, Resource)>;

/// One resource of one container, while the rules are at work on it.
struct ResourceDraft {
  ResourcePlan plan;
  std::optional<SizeInput> input;  ///< Unset if there is neither a sample nor an event to go by.
  bool ours =
      false;  ///< It has an input and is resized, and no rule has taken it out of our hands.
  bool in_plan = false;                 ///< Otherwise there is nothing to say of it.
  std::optional<Reason> min_set_aside;  ///< Why its `min` is not in force, if it is not.
  std::string_view why_yields;          ///< To an HPA, in spite of `withHPA: Coexist`.
};

/// What waits behind a resize that the kubelet is holding back.
struct Blocked {
  bool anything = false;
  bool rescue = false;
  bool kill = false;  ///< The rescue is for an OOM kill.
};

/// All that the rules may read about one pod and its surroundings.
struct PodContext {
  const model::Target& target;
  const model::Settings& settings;
  const EventHistory& events;
  model::ResizeSupport support;  ///< The API server's.
  Instant now;
  std::optional<Instant> rolled_at;  ///< Since when pods have had sizes from the webhook.
  const model::Pod& pod;
  const model::NodeShare* share = nullptr;         ///< Null if its node is not being planned.
  const model::NodeShare* memory_share = nullptr;  ///< Null until some node's memory has been.
  const horizontal::LoadOutlook& load;
  bool may_be_canary = false;

  const PodEvents& pod_events = events.of(pod);
  const model::NodeRoom* host = target.node_of(pod);  ///< Null if its node is not known.
  std::string_view first_container = sizing::first_container(target, pod.containers);
  bool guaranteed = requests_equal_limits(pod);
  bool may_lower_memory_limit = support.on(host).lower_memory_limit;
  // Set by the input rules.
  bool held_back = false;
  Blocked blocked;
  model::PerResource<std::optional<PodClaim>> claims;

  std::optional<SizeInput> size_input(const model::Container& container, Resource resource,
                                      const UsageEstimates& estimates) const;

  /// What keeps it from ever being resized in place, if anything.
  std::optional<Reason> obstacle_to(const ResourcePlan& plan) const {
    return sizing::obstacle_to(pod, *plan.container, plan.resource, target, host, support);
  }
  /// The HPA that its request is left to, or null.
  const model::Hpa* hpa_on(const ResourcePlan& plan) const {
    return plan.coexists ? nullptr : scaled_on(target, plan.container->name, plan.resource);
  }
  /// Null if there have been none.
  const OomKills* kills_of(const model::Container& container, Resource resource) const;
  /// When the template last changed it, if we have seen that.
  std::optional<Instant> edited_at(const model::Container& container, Resource resource) const;
  bool overdue(std::optional<Instant> since) const {
    return since && now - *since >= settings.resize_timeout;
  }
};

}  // namespace na::sizing
