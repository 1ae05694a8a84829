#include "sizing/plan.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "new_pods/admission.h"
#include "sizing/rules.h"
#include "support/now.h"
#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

using model::Amount;
using model::kMi;
using model::Reason;
using model::ResizeState;
using model::Resource;
using model::Size;

sizing::SizeInput cpu(Size size, double need, double usage = 0) {
  return {.resource = Resource::kCpu,
          .estimate = {.need = need, .usage = usage, .peak = usage, .history = 2 * kDay},
          .policy = {.min = 10, .min_change_percent = 10, .scale_down = {1h, 20, 24h}},
          .spec = size,
          .in_force = size,
          .now = kNow};
}

std::pair<Amount, Reason> outcome(const sizing::SizeInput& input) {
  const sizing::SizeDecision decision = decide_size(input);
  return {decision.next.request, decision.reason};
}

TEST(EventHistory, AnInjectedContainersBaselineDoesNotGoBackWithTheNewestPod) {
  const model::Container app{.name = "app"};
  const auto pod = [&](Amount cpu, Instant at) {
    return std::make_shared<const model::Pod>(model::Pod{
        .containers = {app, {.name = "proxy", .spec = {{cpu, 0}, {}}}}, .created_at = at});
  };
  model::Target target{.template_containers = {app}, .pods = {pod(100, kNow - 1h)}};
  sizing::EventHistory events;
  const auto baseline_at = [&](Instant at) {
    events.observe(target, {}, [](auto&, auto&) { return 0.0; }, at);
    return *find_baseline(events.baselines(), "proxy", Resource::kCpu);
  };
  EXPECT_EQ(baseline_at(kNow).edited_at, std::nullopt);
  target.pods.push_back(pod(200, kNow + 1min));
  const model::Baseline raised = baseline_at(kNow + 2min);
  EXPECT_EQ(raised.raised_at, kNow + 2min);
  target.pods.pop_back();
  EXPECT_TRUE(baseline_at(kNow + 1h) == raised);
}

TEST(Decide, CpuIsNotCutUntilItsPodIsReady) {
  auto input = cpu({1000}, 850, 700);
  EXPECT_EQ(outcome(input), std::pair(850L, Reason::kForecast));
  input.starting = true;
  EXPECT_EQ(outcome(input), std::pair(1000L, Reason::kNotReady));
}

TEST(Decide, GrowthIsNeverDelayed) {
  auto input = cpu({1000}, 1500.2);
  input.estimate = {.need = 1500.2, .last_cut = kNow, .complete = false};
  EXPECT_EQ(outcome(input), std::pair(1501L, Reason::kForecast));
}

TEST(Decide, OnARoughSeriesSmallGrowthWaitsOnlyUntilTheShortageLasts) {
  auto input = cpu({8000}, 9000, 8300);
  input.policy.min_change_percent.reset();
  input.estimate.learned_margin = true;
  input.estimate.slack = 5000;
  EXPECT_EQ(outcome(input), std::pair(8000L, Reason::kSmallChange));
  input.estimate.sustained = 8300;
  EXPECT_EQ(outcome(input), std::pair(9000L, Reason::kForecast));
}

TEST(Decide, ARescueThatMaxCapsIsStillNeverTooSmall) {
  auto input = cpu({489, 489}, 587, 489);
  input.policy.max = 500;
  input.estimate.recently_limited = true;
  EXPECT_EQ(outcome(input), std::pair(500L, Reason::kMaximum));
}

TEST(Decide, ALimitInDoubtIsRaisedOnceMoreWithinMax) {
  const Size size{148 * kMi, 148 * kMi};
  sizing::SizeInput input{.resource = Resource::kMemory,
                          .estimate = {.oom_floor = size.limit, .limit_in_doubt = true},
                          .spec = size,
                          .in_force = size,
                          .now = kNow};
  EXPECT_EQ(decide_size(input).next, (Size{148 * kMi, 149 * kMi}));
  input.guaranteed = true;
  EXPECT_EQ(decide_size(input).next, (Size{149 * kMi, 149 * kMi}));
  input.policy.max = size.limit;
  EXPECT_EQ(decide_size(input).next, size);
}

TEST(Decide, ACutObeysEachRuleInTurn) {
  auto input = cpu({1000}, 200);
  EXPECT_EQ(outcome(input), std::pair(800L, Reason::kCutLimited));
  input.estimate.last_cut = kNow - 59min;
  EXPECT_EQ(outcome(input), std::pair(1000L, Reason::kCoolingDown));
  input.estimate.history = 23h;
  EXPECT_EQ(outcome(input), std::pair(1000L, Reason::kShortHistory));
  input.policy.max = 500;
  EXPECT_EQ(outcome(input), std::pair(500L, Reason::kMaximum));
  input.estimate.complete = false;
  EXPECT_EQ(outcome(input), std::pair(1000L, Reason::kDoubtfulData));
}

TEST(Decide, UsageNearTheLimitMeansMoreWhateverTheSettings) {
  auto input = cpu({1000, 1000}, 950, 950);
  input.policy.min_change_percent = 50;
  EXPECT_EQ(decide_size(input).next, (Size{1200, 1200}));
}

TEST(Decide, AMemoryLimitThatEqualsTheRequestGetsAWiderMargin) {
  auto input = cpu({100 * kMi, 1000 * kMi}, 880.0 * kMi, 850.0 * kMi);
  input.resource = Resource::kMemory;
  EXPECT_EQ(decide_size(input).next, (Size{880 * kMi, 1000 * kMi}));
  input.spec.request = input.in_force.request = 1000 * kMi;
  input.guaranteed = true;
  input.policy.min_change_percent = 5;
  EXPECT_EQ(decide_size(input).next, (Size{1063 * kMi, 1063 * kMi}));
}

TEST(Decide, AFollowingLimitStaysClearOfUsage) {
  auto input = cpu({1000, 1100}, 800, 780);
  input.follow = input.spec;
  EXPECT_EQ(decide_size(input).next, (Size{800, 975}));
}

TEST(Decide, APendingResizeIsOnlyEverTakenBack) {
  auto input = cpu({4000, 4000}, 6000);
  input.in_force = {1000, 1000};
  input.guaranteed = true;
  input.resize = ResizeState::kInfeasible;
  EXPECT_EQ(outcome(input), std::pair(4000L, Reason::kResizePending));
  input.estimate.need = 1500;
  EXPECT_EQ(decide_size(input).next, (Size{1500, 1500}));
  input.estimate.need = 100;
  EXPECT_EQ(decide_size(input).next, (Size{1000, 1000}));
}

/// Any pod, settings and demand, drawn from few values so that coincidences are common.
struct AnyCase {
  static bool chance(int in) { return *rc::gen::resize(100, rc::gen::inRange(0, in)) == 0; }
  static Amount amount(Resource resource) {
    return *rc::gen::element(50, 100, 101, 200, 1000, 4000) * granule(resource);
  }

  static model::Container any_container(std::string name, bool guaranteed) {
    model::Container container{
        std::move(name),
        *rc::gen::element(model::Role::kApp, model::Role::kSidecar, model::Role::kInit)};
    for (const Resource resource : model::kResources) {
      const Amount request = amount(resource);
      const Amount limit = std::max(request, amount(resource));
      container.spec[resource] =
          guaranteed ? Size{request, request}
                     : *rc::gen::element(Size{}, Size{request}, Size{request, limit},
                                         Size{request, request});
      container.restarts_on_resize[resource] = chance(8);
    }
    container.in_force = container.spec;
    return container;
  }

  AnyCase() {
    const bool guaranteed = chance(3);
    pod->containers = {any_container("a", guaranteed)};
    if (chance(2)) pod->containers.push_back(any_container("b", guaranteed));
    if (chance(2)) settings.limits = model::LimitPolicy::kFollow;
    for (const Resource resource : model::kResources) {
      model::ResourcePolicy& policy = settings.policies[resource];
      policy.min = amount(resource);
      policy.max = std::max(policy.min, amount(resource));
      const auto usage = static_cast<double>(amount(resource));
      estimate[resource] = {.need = usage * *rc::gen::element(1.0, 1.2),
                            .usage = usage,
                            .peak = usage,
                            .history = 2 * kDay,
                            .complete = !chance(5)};
    }
    const auto estimates = [&](auto&, auto&, Resource resource) { return estimate[resource]; };
    plan =
        sizing::plan({.pods = {pod}}, estimates, settings, {.lower_memory_limit = !chance(4)}, kNow)
            .at(0);
  }

  std::shared_ptr<model::Pod> pod = std::make_shared<model::Pod>(model::Pod{.running = true});
  model::Settings settings{.container_name = "*"};
  model::PerResource<estimate::UsageEstimate> estimate;
  sizing::PodPlan plan;
};

RC_GTEST_PROP(Plan, NeverChangesQos, ()) {
  const AnyCase any;
  RC_ASSERT(qos_of(any.plan.result()) == qos_of(any.pod->containers));
}

RC_GTEST_PROP(Plan, NeverLeavesItsBounds, ()) {
  const AnyCase any;
  for (const sizing::ResourcePlan& item : any.plan.items) {
    if (!item.changes()) continue;
    const model::ResourcePolicy& policy = any.settings.policies[item.resource];
    const Amount request = item.decision.next.request;
    RC_ASSERT(request >= policy.min);
    // A Guaranteed pod above max comes down only as far as its limit safely can.
    RC_ASSERT(request <= policy.max ||
              (item.decision.reason == Reason::kLimitNearUsage && request < item.before().request));
  }
}

RC_GTEST_PROP(Plan, NeverHarmsAContainer, ()) {
  const AnyCase any;
  for (const sizing::ResourcePlan& item : any.plan.items) {
    if (!item.changes()) continue;
    const auto [request, limit] = item.decision.next;
    const estimate::UsageEstimate& estimate = any.estimate[item.resource];
    RC_ASSERT(item.container->role != model::Role::kInit);
    RC_ASSERT(!item.container->restarts_on_resize[item.resource]);
    RC_ASSERT((limit == 0) == (item.before().limit == 0));
    RC_ASSERT(limit == 0 || request <= limit);
    RC_ASSERT(estimate.complete || request >= item.before().request);
    if (limit >= item.before().limit) continue;
    RC_ASSERT(any.settings.limits == model::LimitPolicy::kFollow);
    RC_ASSERT(!estimate::is_near_limit(estimate.peak, limit));
  }
}

/// A LimitRange that admits the pod as it is, and often only just.
model::LimitRange any_range_around(const std::vector<model::Container>& containers) {
  model::LimitRange range;
  for (const Resource resource : model::kResources) {
    for (model::Bounds* bounds : {&range.container[resource], &range.pod[resource]}) {
      for (Amount model::Bounds::* part :
           {&model::Bounds::min, &model::Bounds::max, &model::Bounds::ratio_milli}) {
        const Amount before = bounds->*part;
        bounds->*part = part == &model::Bounds::ratio_milli
                            ? *rc::gen::element(1000, 1500, 4000, 80'000)
                            : AnyCase::amount(resource);
        if (AnyCase::chance(3) || !range.admits(containers, resource)) bounds->*part = before;
      }
    }
  }
  return range;
}

RC_GTEST_PROP(AdmissionInput, NeverMakesAPodInvalid, ()) {
  const AnyCase any;
  const std::vector<model::Container>& before = any.pod->containers;
  const std::array ranges{any_range_around(before), any_range_around(before)};
  model::StoredState stored;
  sizing::GrowthLimit quota{Reason::kResourceQuota};
  for (const Resource resource : model::kResources) {
    for (const model::Container& container : before) {
      if (!AnyCase::chance(4)) stored.baselines.push_back(model::Baseline::of(container, resource));
      stored.new_pods.push_back(
          {container.name, resource, "", {AnyCase::amount(resource), AnyCase::amount(resource)}});
    }
    if (AnyCase::chance(2))
      quota.room[resource] = {AnyCase::amount(resource), AnyCase::amount(resource)};
  }

  const std::vector<model::Container> after =
      new_pods::size_new_pod(*any.pod, {stored, "", {}, ranges, {quota}});
  RC_ASSERT(qos_of(before) == model::Qos::kBestEffort || qos_of(after) == qos_of(before));
  for (const Resource resource : model::kResources) {
    RC_ASSERT(ranges[0].admits(after, resource) && ranges[1].admits(after, resource));
    RC_ASSERT(total_of(after, resource).request - total_of(before, resource).request <=
              quota.room[resource].request);
    RC_ASSERT(total_of(after, resource).limit - total_of(before, resource).limit <=
              quota.room[resource].limit);
    for (size_t i = 0; i < after.size(); ++i) {
      const auto [request, limit] = after[i].spec[resource];
      RC_ASSERT((limit == 0) == (before[i].spec[resource].limit == 0));
      RC_ASSERT(limit == 0 || request <= limit);
    }
  }
}

}  // namespace
}  // namespace na::test
