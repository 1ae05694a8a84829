#pragma once

#include <deque>

#include "base/system.h"
#include "base/text.h"
#include "sizing/scope.h"
#include "support/now.h"
#include "support/printers.h"
#include "support/situations.h"

namespace na::test {

using model::Amount;
using model::Container;
using model::Qos;
using model::ResizeState;
using model::Resource;
using model::Size;
using sizing::ResourcePlan;

inline void decide_without_a_server(DrawnSituation& drawn) {
  std::vector<model::Pod> pods;
  pods.reserve(drawn.pods.size());
  for (const json::Value& pod : drawn.pods) pods.push_back(api::decode_pod(parsed(pod).root()));
  std::vector<model::LimitRange> ranges;
  if (drawn.limit_range)
    ranges.push_back(api::decode_limit_range(parsed(*drawn.limit_range).root()));
  std::vector<model::Quota> quotas;
  if (drawn.quota_room) {
    model::Quota& quota =
        quotas.emplace_back(api::decode_quota(parsed(drawn.quota_for(pods)).root()));
    for (const Resource resource : model::kResources) {
      for (const auto part : {&Size::request, &Size::limit}) {
        if (quota.hard[resource].*part < model::kLargestAmount)
          quota.free[resource].*part = (*drawn.quota_room)[resource].*part;
      }
    }
  }
  drawn.decide(std::move(pods), std::move(ranges), std::move(quotas));
}

/// One resource of one container of a running pod.
struct Case {
  const DrawnSituation& drawn;
  const model::Pod& pod;
  const ResourcePlan& item;

  const Container& container = *item.container;
  Resource resource = item.resource;
  Size before = item.before();
  Size next = item.decision.next;
  Size granted = container.granted(resource);
  model::ResourcePolicy policy = sizing::policy_for(container, "app", resource, drawn.settings);
  std::optional<estimate::UsageEstimate> estimate = drawn.estimate_of(pod, container, resource);
  bool under_hpa = sizing::scaled_on(drawn.target, container.name, resource) != nullptr;
  bool resized = sizing::is_resized(container, "app", resource, drawn.settings);
  bool guaranteed = qos_of(pod.containers) == Qos::kGuaranteed;
  /// Taking back what was never granted is no cut.
  bool cuts = next.request < std::min(before.request, granted.request);
  bool lowers_limit = next.limit < std::min(before.limit, granted.limit);
  bool grows = next.request > std::max(before.request, granted.request);
  Size written = find_container(drawn.target.template_containers, container.name)->spec[resource];
};

class Safety : public testing::Test {
 protected:
  /// `check` returns whether its rule had anything to say, which must be so often enough.
  static void for_each_situation(const std::function<bool(const DrawnSituation&)>& check) {
    static const std::deque<DrawnSituation> all = [] {
      std::deque<DrawnSituation> drawn;
      const auto count = environment("SAFETY_SITUATIONS").and_then(parse_integer).value_or(4000);
      for (unsigned seed = 0; std::cmp_less(seed, count); ++seed)
        decide_without_a_server(drawn.emplace_back(seed, kNow));
      return drawn;
    }();
    int applied = 0;
    for (unsigned seed = 0; seed < all.size() && !HasFailure(); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      applied += check(all[seed]) ? 1 : 0;
      if (HasFailure()) std::cerr << all[seed].describe();
    }
    EXPECT_TRUE(applied >= 20 || HasFailure()) << applied;
  }

  static void for_each_case(const std::function<bool(const Case&)>& check) {
    for_each_situation([&](const DrawnSituation& drawn) {
      bool applied = false;
      for (const sizing::PodPlan& plan : drawn.plan) {
        for (const ResourcePlan& item : plan.items) {
          const Case one{drawn, *plan.pod, item};
          SCOPED_TRACE(testing::Message()
                       << plan.pod->name << ' ' << one.container.name << ' '
                       << name_of(item.resource) << ": " << one.before << " (has " << one.granted
                       << ") -> " << one.next << ", " << item.decision.reason << ", state "
                       << static_cast<int>(plan.pod->resize));
          applied = check(one) || applied;
        }
      }
      return applied;
    });
  }

  using NewPodCheck = std::function<bool(const DrawnSituation&, const Container& written,
                                         const Container& created)>;

  static void for_each_new_pod(const NewPodCheck& check) {
    for_each_situation([&](const DrawnSituation& drawn) {
      const std::vector<Container>& written = drawn.target.template_containers;
      const std::vector<Container> created = drawn.size_new_pod({.containers = written});
      bool applied = false;
      for (size_t i = 0; i < created.size(); ++i)
        applied = check(drawn, written[i], created[i]) || applied;
      return applied;
    });
  }

  static void expect_valid(const DrawnSituation& drawn, const std::vector<Container>& before,
                           const std::vector<Container>& after) {
    EXPECT_TRUE(qos_of(before) == Qos::kBestEffort || qos_of(after) == qos_of(before));
    for (const Resource resource : model::kResources) {
      for (const model::LimitRange& range : drawn.target.limit_ranges)
        EXPECT_TRUE(after == before || range.admits(after, resource));
      for (size_t i = 0; i < after.size(); ++i) {
        const auto [request, limit] = after[i].spec[resource];
        EXPECT_EQ(limit == 0, before[i].spec[resource].limit == 0);
        EXPECT_TRUE(request <= limit || (limit == 0 && !after[i].zero_limit[resource]));
      }
    }
  }

  /// How much more the scheduler or a quota counts once the plan is sent.
  static Size growth_of(const sizing::PodPlan& plan, Resource resource) {
    std::vector<Container> counted = plan.result();
    for (size_t i = 0; i < counted.size(); ++i) {
      const Size held = held_by(*plan.pod, plan.pod->containers[i], resource);
      Size& size = counted[i].spec[resource];
      const bool untouched = size == plan.pod->containers[i].spec[resource];
      size = untouched
                 ? held
                 : Size{std::max(size.request, held.request), std::max(size.limit, held.limit)};
    }
    const Size total = total_of(counted, resource);
    const Size had = held_by(*plan.pod, resource);
    return {total.request - had.request, total.limit - had.limit};
  }
};

/// Nothing but the rules of one container stands in its way.
inline bool is_free(const Case& c) {
  return c.resized && !c.drawn.limit_range && !c.drawn.quota_room &&
         c.drawn.settings.strategy != model::Strategy::kRollout &&
         !sizing::obstacle_to(c.pod, c.container, c.resource, c.drawn.target, c.drawn.support);
}

}  // namespace na::test
