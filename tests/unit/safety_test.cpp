// Each test is a rule of docs/safety.md, checked on the same drawn situations.

#include <deque>

#include "sizing/scope.h"
#include "support/printers.h"
#include "support/situations.h"

namespace na::test {
namespace {

using model::Amount;
using model::Container;
using model::Qos;
using model::ResizeState;
using model::Resource;
using model::Size;
using sizing::Item;

constexpr unsigned kSituations = 4000;
constexpr Instant kNow(1'800'000'000s);

void decide_without_a_server(DrawnSituation& drawn) {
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
  const Item& item;

  const Container& container = *item.container;
  Resource resource = item.resource;
  Size before = item.before();
  Size next = item.decision.next;
  Size granted = container.granted(resource);
  model::Policy policy = sizing::policy_for(container, "app", resource, drawn.settings);
  std::optional<sizing::Demand> demand = drawn.demand_of(pod, container, resource);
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
      for (unsigned seed = 0; seed < kSituations; ++seed)
        decide_without_a_server(drawn.emplace_back(seed, kNow));
      return drawn;
    }();
    int applied = 0;
    for (unsigned seed = 0; seed < kSituations && !HasFailure(); ++seed) {
      SCOPED_TRACE(fmt::format("seed {}", seed));
      applied += check(all[seed]) ? 1 : 0;
    }
    EXPECT_TRUE(applied >= 20 || HasFailure()) << applied;
  }

  static void for_each_case(const std::function<bool(const Case&)>& check) {
    for_each_situation([&](const DrawnSituation& drawn) {
      bool applied = false;
      for (const sizing::PodPlan& plan : drawn.plan) {
        for (const Item& item : plan.items) {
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

  using BirthCheck =
      std::function<bool(const DrawnSituation&, const Container& written, const Container& born)>;

  static void for_each_birth(const BirthCheck& check) {
    for_each_situation([&](const DrawnSituation& drawn) {
      const std::vector<Container>& written = drawn.target.template_containers;
      const std::vector<Container> born = drawn.born({.containers = written});
      bool applied = false;
      for (size_t i = 0; i < born.size(); ++i)
        applied = check(drawn, written[i], born[i]) || applied;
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

TEST_F(Safety, NothingChangesUnlessAskedAndNothingRestarts) {
  for_each_case([](const Case& c) {
    if (!c.item.changes()) return false;
    EXPECT_NE(c.drawn.settings.strategy, model::Strategy::kRollout);
    EXPECT_NE(c.drawn.settings.strategy == model::Strategy::kInPlace &&
                  !c.drawn.course.ledger.next_stamp.empty(),
              true);
    EXPECT_NE(c.container.role, model::Role::kInit);
    EXPECT_FALSE(c.container.restarts_on_resize[c.resource]);
    EXPECT_TRUE(
        c.resized ||
        (!c.cuts && !c.lowers_limit &&
         c.next.request <= std::max({c.written.request, c.before.request, c.granted.request})) ||
        c.drawn.limit_range);
    return true;
  });
}

TEST_F(Safety, AnHpasRequestOnlyGoesBackToWhatItWas) {
  for_each_case([](const Case& c) {
    if (!c.under_hpa || c.drawn.limit_range) return false;
    EXPECT_FALSE(c.cuts);
    EXPECT_TRUE(!c.grows || c.next.request <= c.written.request);
    return true;
  });
  for_each_birth([](const DrawnSituation& drawn, const Container& written, const Container& born) {
    if (drawn.hpa.empty() || drawn.limit_range) return false;
    const Resource resource = drawn.hpa.front().resource;
    EXPECT_EQ(born.spec[resource].request, written.spec[resource].request);
    return true;
  });
}

TEST_F(Safety, NoPodIsMadeInvalid) {
  for_each_situation([](const DrawnSituation& drawn) {
    const model::Pod fresh{.containers = drawn.target.template_containers};
    const std::vector<Container> born = drawn.born(fresh);
    expect_valid(drawn, fresh.containers, born);
    for (const sizing::PodPlan& plan : drawn.plan)
      expect_valid(drawn, plan.pod->containers, plan.result());

    for (const model::Quota& quota : drawn.target.quotas) {
      for (const Resource resource : model::kResources) {
        for (const auto part : {&Size::request, &Size::limit}) {
          Amount growth = 0;
          for (const sizing::PodPlan& plan : drawn.plan) growth += growth_of(plan, resource).*part;
          const Amount free = quota.free[resource].*part;
          EXPECT_LE(growth, free);
          EXPECT_LE(total_of(born, resource).*part,
                    std::max(free, pod_total(fresh, resource).*part));
        }
      }
    }
    return born != fresh.containers;
  });
}

TEST_F(Safety, ANewPodCanStart) {
  for_each_birth([](const DrawnSituation& drawn, const Container& written, const Container& born) {
    const bool guaranteed = qos_of(drawn.target.template_containers) == Qos::kGuaranteed;
    if (born.spec.cpu == written.spec.cpu || drawn.limit_range) return false;
    EXPECT_GE(born.spec.cpu.limit,
              std::min(written.spec.cpu.limit,
                       guaranteed ? drawn.settings.policies.cpu.max : model::kLargestAmount));
    if (guaranteed && written.spec.cpu.limit % 1000 == 0 &&
        drawn.settings.policies.cpu.max >= 1000) {
      EXPECT_EQ(born.spec.cpu.limit % 1000, 0);
    }
    return true;
  });
  for_each_case([](const Case& c) {
    EXPECT_FALSE(c.pod.starting && (c.cuts || c.lowers_limit) && !c.drawn.limit_range);
    return c.pod.starting;
  });
}

TEST_F(Safety, ItAsksOnlyForWhatFits) {
  for_each_situation([](const DrawnSituation& drawn) {
    bool grows = false;
    for (const Resource resource : model::kResources) {
      Amount growth = 0;
      for (const sizing::PodPlan& plan : drawn.plan) growth += growth_of(plan, resource).request;
      EXPECT_TRUE(growth <= drawn.node_room[resource].request ||
                  drawn.target.hosts.at("node").node.allocatable[resource] == 0)
          << growth;
      grows = grows || growth > 0;
    }
    return grows;
  });
}

/// Nothing but the rules of one container stands in its way.
bool is_free(const Case& c) {
  return c.resized && !c.drawn.limit_range && !c.drawn.quota_room &&
         c.drawn.settings.strategy != model::Strategy::kRollout &&
         !sizing::obstacle_to(c.pod, c.container, c.resource, c.drawn.target, c.drawn.support);
}

TEST_F(Safety, OurInfeasibleResizeIsWithdrawn) {
  for_each_case([](const Case& c) {
    const bool limit_can_follow = c.drawn.support.lower_memory_limit || !c.guaranteed;
    if (c.pod.resize != ResizeState::kInfeasible || c.before.request == c.granted.request ||
        !is_free(c) || c.container.resized_by_others_at[c.resource] || !limit_can_follow)
      return false;
    EXPECT_NE(c.next.request, c.before.request);
    return true;
  });
}

TEST_F(Safety, NoMemoryIsTakenThatAProcessCountsOn) {
  for_each_case([](const Case& c) {
    const model::Runtime& runtime = c.container.runtime;
    const bool memory = c.resource == Resource::kMemory;
    if (c.cuts && memory) {
      EXPECT_GE(c.next.request, sizing::heap_with_overhead(runtime));
    }
    if (!c.lowers_limit) return c.cuts && memory;
    EXPECT_EQ(c.drawn.settings.limits, model::LimitPolicy::kFollow);
    EXPECT_GE(static_cast<double>(c.next.limit), 1.25 * c.demand.value().peak);
    EXPECT_TRUE(!memory || (c.demand->start_seen && c.drawn.support.lower_memory_limit &&
                            !runtime.heap_unknown && runtime.heap_percent == 0));
    return true;
  });
  for_each_birth([](const DrawnSituation& drawn, const Container& written, const Container& born) {
    const auto [request, limit] = born.spec.memory;
    if (drawn.limit_range) return false;
    EXPECT_GE(request,
              std::min(written.spec.memory.request, sizing::heap_with_overhead(written.runtime)));
    if (limit >= written.spec.memory.limit) return false;
    EXPECT_EQ(drawn.settings.limits, model::LimitPolicy::kFollow);
    EXPECT_TRUE(!written.runtime.heap_unknown && written.runtime.heap_percent == 0);
    for (const auto& pod : drawn.target.pods) {
      const Container& own = *find_container(pod->containers, written.name);
      if (const auto demand = drawn.demand_of(*pod, own, Resource::kMemory)) {
        EXPECT_GE(limit, std::min(own.granted(Resource::kMemory).limit,
                                  static_cast<Amount>(1.25 * demand->peak)));
      }
    }
    return true;
  });
}

TEST_F(Safety, NothingShrinksOnDoubtfulData) {
  for_each_case([](const Case& c) {
    const bool doubtful =
        !c.demand || !c.demand->complete || c.pod.resize == ResizeState::kInProgress;
    EXPECT_FALSE(doubtful && (c.cuts || c.lowers_limit));
    return doubtful;
  });
}

TEST_F(Safety, MinAndMaxHold) {
  for_each_case([](const Case& c) {
    if (!c.resized || c.under_hpa || c.drawn.limit_range) return false;
    EXPECT_TRUE(!c.grows || c.next.request <= c.policy.max);
    EXPECT_TRUE(!c.cuts || c.next.request >= c.policy.min - granule(c.resource));
    return c.grows || c.cuts;
  });
  for_each_birth([](const DrawnSituation& drawn, const Container& written, const Container& born) {
    for (const Resource resource : model::kResources) {
      EXPECT_TRUE(drawn.limit_range ||
                  born.spec[resource].request <= std::max(written.spec[resource].request,
                                                          drawn.settings.policies[resource].max));
    }
    return born != written;
  });
}

TEST_F(Safety, AKillRaisesTheLimitWhateverElseIsGoingOn) {
  for_each_case([](const Case& c) {
    if (c.resource != Resource::kMemory || !c.container.oom_killed_at || !is_free(c) ||
        c.guaranteed || c.granted.limit == 0)
      return false;
    const Amount needed = std::min(sizing::raised_after_kill(c.granted.limit), c.policy.max);
    EXPECT_GE(c.next.limit, needed);
    return true;
  });
}

TEST_F(Safety, GrowthIsNotDelayedAndMemoryIsCutSlowly) {
  for_each_case([](const Case& c) {
    if (c.resource != Resource::kMemory || !c.cuts || c.drawn.limit_range ||
        std::max(c.before.request, c.granted.request) > c.policy.max)
      return false;
    EXPECT_GE(c.demand.value().history, 24h);
    EXPECT_GE(c.next.request + model::kMi, std::min(c.before.request, c.granted.request) * 4 / 5);
    return true;
  });
  for_each_case([](const Case& c) {
    const Amount wanted = std::min(c.item.decision.recommended.request, c.policy.max);
    if (!is_free(c) || c.under_hpa || c.pod.resize != ResizeState::kNone || !c.demand ||
        wanted < 2 * c.before.request || wanted == 0)
      return false;
    EXPECT_TRUE(c.grows || is_obstacle(c.item.decision.reason));
    return true;
  });
}

TEST_F(Safety, SomeoneElsesSizeStands) {
  for_each_case([](const Case& c) {
    if (!c.container.resized_by_others_at[c.resource] || c.drawn.limit_range) return false;
    EXPECT_TRUE(!c.cuts || c.next.request >= c.policy.max);
    return true;
  });
}

}  // namespace
}  // namespace na::test
