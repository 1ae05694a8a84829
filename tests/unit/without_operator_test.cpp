#include "sizing/without_operator.h"

#include <random>

#include "support/printers.h"
#include "support/results.h"

namespace na::test {
namespace {

class FixedSizes : public testing::Test {
 protected:
  using enum model::Resource;
  using Reason = model::Reason;
  using Size = model::Size;
  static constexpr model::Amount kMi = model::kMi;

  /// `usage` takes the day, from 0.
  estimate::FixedNeed need_of(model::Resource resource, int days,
                              const std::function<double(double)>& usage) const {
    const Instant start(20'000 * kDay);
    estimate::UsageByDay by_day(resource, start + days * kDay);
    for (Duration at = 5min; at <= days * kDay; at += 5min)
      by_day.add(start + at, history::encode(usage(seconds(at) / seconds(kDay))));
    return by_day.fixed_need(settings).value_or(estimate::FixedNeed());
  }

  sizing::FixedSize size_for(model::Resource resource, double usage, bool killed = false,
                             bool converts_hpa = false) const {
    return sizing::fixed_size_of(
        {target, target.template_containers.front(), resource,
         need_of(resource, 14, [&](double) { return usage; }), killed, converts_hpa},
        settings);
  }

  model::Container& app() { return target.template_containers.front(); }

  model::Settings settings;
  model::Target target{.template_containers = {{"app", {}, {{2000, 0}, {2000 * kMi, 0}}}}};
};

TEST_F(FixedSizes, CoverTheDailyPeakAndAreTestedOnLaterDays) {
  const auto cycle = [](double day) { return std::fmod(day, 1) < 0.3 ? 1000. : 100.; };
  const estimate::FixedNeed steady = need_of(kCpu, 14, cycle);
  EXPECT_NEAR(steady.need, 1200, 2);
  EXPECT_EQ(steady.risk, 0);
  EXPECT_EQ(steady.days, 14);

  const estimate::FixedNeed doubled =
      need_of(kCpu, 14, [&](double day) { return cycle(day) * (day > 7 ? 2 : 1); });
  EXPECT_NEAR(doubled.need, 2400, 3);
  EXPECT_NEAR(doubled.risk, 0.3, 0.01) << "the first week's size did not hold in the second";

  const auto spike = [](double day) { return day > 12.5 && day < 12.51 ? 900. : 100.; };
  EXPECT_NEAR(need_of(kCpu, 14, spike).need, 120, 1) << "within the risk";
  const auto memory = need_of(kMemory, 14, [&](double day) { return spike(day) * kMi; });
  EXPECT_NEAR(memory.need / kMi, 1035, 1);
  EXPECT_NEAR(memory.risk, 1. / 7, 1e-6);
  EXPECT_EQ(need_of(kCpu, 1, cycle).days, 0);
}

TEST_F(FixedSizes, ObeyQosHeapsAndLimitRanges) {
  EXPECT_EQ(size_for(kCpu, 203).size, (Size{245, 0}));
  app().runtime.java_heap = 800 * kMi;
  EXPECT_EQ(size_for(kMemory, 100. * kMi).size, (Size{1000 * kMi, 0}));

  app() = {"app", {}, {{2000, 2000}, {2000 * kMi, 2000 * kMi}}};
  EXPECT_FALSE(size_for(kMemory, 399. * kMi).changes());
  settings.limits = model::LimitPolicy::kFollow;
  EXPECT_EQ(size_for(kMemory, 399. * kMi).size, (Size{499 * kMi, 499 * kMi}));
  EXPECT_EQ(size_for(kCpu, 100).held_by, Reason::kGuaranteedQos) << "a start needs its CPU limit";
  app().runtime.heap_percent = 75;
  EXPECT_FALSE(size_for(kMemory, 399. * kMi).changes());
  EXPECT_FALSE(size_for(kMemory, 1950. * kMi).changes()) << "the heap would follow the limit up";

  app() = {"app", {}, {{2000, 4000}, {2000 * kMi, 0}}};
  target.limit_ranges = {{.container = {.cpu = {.ratio_milli = 4000}}}};
  EXPECT_EQ(size_for(kCpu, 100).size, (Size{1000, 4000}));
}

TEST_F(FixedSizes, KeepWhatARescueFound) {
  app().spec.memory = {500 * kMi, 600 * kMi};
  EXPECT_EQ(size_for(kMemory, 799. * kMi).size, (Size{920 * kMi, 1000 * kMi}));
  model::Pod rescued{.containers = {app()}};
  rescued.containers.front().spec.memory = {720 * kMi, 720 * kMi};
  target.pods = {std::make_shared<model::Pod>(rescued)};
  EXPECT_EQ(size_for(kMemory, 100. * kMi, true).size, (Size{720 * kMi, 720 * kMi}));
}

TEST_F(FixedSizes, LeaveARequestThatAnHpaDividesBy) {
  target.hpas = {{.metrics = {{.resource = kCpu, .utilisation = 0.7}}}};
  EXPECT_EQ(size_for(kCpu, 100).held_by, Reason::kHorizontalAutoscaler);
  EXPECT_FALSE(size_for(kCpu, 100).changes());
  EXPECT_TRUE(size_for(kCpu, 100, false, true).changes());
  target.hpas.front().scaled_object = "keda";
  EXPECT_FALSE(size_for(kCpu, 100, false, true).changes());
}

TEST_F(FixedSizes, ChangeNothingOnceApplied) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed,cert-msc*)
  const auto draw = [&](int most) { return 1 + static_cast<model::Amount>(random() % most); };
  for (int i = 0; i < 300; ++i) {
    const model::Resource resource = model::kResources.at(i % 2);
    const model::Amount request = draw(3000) * granule(resource);
    app() = {"app", {}, {{1000, 1000}, {1000 * kMi, 1000 * kMi}}};
    app().spec[resource] = {request, request * (draw(3) - 1)};
    settings.limits = draw(2) == 1 ? model::LimitPolicy::kKeep : model::LimitPolicy::kFollow;
    const auto usage = static_cast<double>(draw(3000) * granule(resource));
    const Size first = size_for(resource, usage).size;
    EXPECT_TRUE(first.limit == 0 || first.limit >= first.request);
    app().spec[resource] = first;
    EXPECT_EQ(size_for(resource, usage).size, first) << request << " using " << usage;
  }
}

}  // namespace
}  // namespace na::test
