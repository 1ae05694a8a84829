#include "engine/checkpoint.h"

#include <zstd.h>

#include "base/archive.h"
#include "base/system.h"
#include "sandbox/host.h"
#include "support/printers.h"
#include "support/results.h"
#include "support/traces.h"

namespace na::test {
namespace {

using model::kMi;
using model::Resource;

/// Pods of two containers with noisy daily cycles. Pod 0 is three times as busy as the rest.
class Checkpoint : public testing::Test {
 protected:
  void set_pods(int count) {
    target.pods.clear();
    const model::Sizes sizes{{4000, 0}, {4096 * kMi, 0}};
    for (int i = 0; i < count; ++i) {
      target.pods.push_back(std::make_shared<model::Pod>(
          model::Pod{.name = fmt::format("api-{:04}", i),
                     .uid = std::to_string(i),
                     .containers = {{"app", {}, sizes, sizes}, {"proxy", {}, sizes, sizes}},
                     .running = true}));
    }
  }
  model::Pod& pod(size_t index) { return const_cast<model::Pod&>(*target.pods.at(index)); }

  void feed(const std::vector<engine::Engine*>& engines, Duration length, Duration step = 5min) {
    for (const Instant end = now + length; now < end;) {
      now += step;
      history::Frame frame{now};
      const double load = 1.5 + std::sin(unix_seconds(now) / seconds(kDay) * 2 * std::numbers::pi);
      for (const auto& one : target.pods) {
        const double share = one == target.pods.front() ? 3 : 1;
        for (const model::Container& container : one->containers)
          frame.readings.push_back(
              {one->name,
               container.name,
               {100 * share * load * rough(), (200 + 20 * load) * share * kMi * calm()}});
      }
      for (engine::Engine* each : engines) each->observe(frame, &target);
    }
    for (engine::Engine* each : engines) each->snapshot({target}, {}, now);
  }
  engine::Engine loaded(std::string_view bytes,
                        std::int64_t format = engine::kCheckpointFormat) const {
    engine::Engine restored =
        must(engine::load_checkpoint(bytes, forecast::without_model, format)).engine;
    restored.reconfigure(original.settings());
    return restored;
  }
  std::string saved() const { return save_checkpoint(original, 7, now); }
  sizing::Plan plan_of(engine::Engine& of) const {
    return decide(of.snapshot({target}, {}, now), now).resizes;
  }

  void apply_plan_of_second_pod() {
    original.record({.resizes = {plan_of(original).at(1)}}, {{engine::ApplyResult::kApplied}}, now);
  }
  sizing::SizeDecision decision(engine::Engine& of, size_t index, Resource resource) const {
    return plan_of(of).at(index).find("app", resource)->decision;
  }

  Noise rough{0.2};
  Noise calm{0.01};
  Instant now = kMonday;
  model::Target target{.name = "api"};
  engine::Engine original{{.container_name = "*"}};
};

TEST_F(Checkpoint, ARestoredEngineDecidesAsIfNothingHadHappened) {
  set_pods(10);
  for (const auto model : {model::ForecastModel::kAuto, model::ForecastModel::kHistogram}) {
    original = engine::Engine({.model = model, .container_name = "*"});
    feed({&original}, 14 * kDay);
    apply_plan_of_second_pod();
    engine::Engine restored = loaded(saved());
    for (const Duration later : {0min, 10min, 600min}) {
      feed({&original, &restored}, later);
      for (const auto& [ours, theirs] : std::views::zip(plan_of(original), plan_of(restored))) {
        ASSERT_EQ(ours.items.size(), theirs.items.size());
        for (const auto& [a, b] : std::views::zip(ours.items, theirs.items)) {
          EXPECT_NEAR(a.need, b.need, a.need * (later == 0s ? 0 : 0.01));
          EXPECT_EQ(a.decision.reason, b.decision.reason);
        }
      }
    }
  }
}

TEST_F(Checkpoint, KeepsWhatIsKnownOfReleasesFileCacheAndAReset) {
  set_pods(1);
  original.start_history_at(now - 1h);
  const auto run = [&](std::uint32_t image, double mebibytes) {
    target.template_containers = {{.name = "app", .image = image}};
    for (const Instant end = now + 2 * kDay; now < end;) {
      original.snapshot({target}, {}, now);
      now += 30min;
      original.observe({now, {{"api-0000", "app", {1, mebibytes * kMi}, 100.0 * kMi}}}, &target);
    }
  };
  run(1, 3000);
  run(2, 500);
  engine::Engine restored = loaded(saved());
  EXPECT_EQ(restored.usage().history_start(), kMonday - 1h);
  EXPECT_EQ(decision(restored, 0, Resource::kMemory).recommended.reason,
            model::Reason::kNewRelease);
  EXPECT_EQ(plan_of(restored).at(0).find("app", Resource::kMemory)->cache->file_cache, 400 * kMi);
  target.template_containers[0].image = 1;
  EXPECT_GT(decision(restored, 0, Resource::kMemory).recommended.request, 3000 * kMi);
}

TEST_F(Checkpoint, KeepsTheHistoryFromBeforeAWindow) {
  set_pods(1);
  original =
      engine::Engine({.windows = {{.start = now + 3 * kDay, .length = 6h, .ignores_usage = true}}});
  feed({&original}, 3 * kDay);
  const model::Amount usual = decision(original, 0, Resource::kMemory).recommended.request;
  for (int step = 0; step < 12; ++step)
    original.observe({now += 5min, {{"api-0000", "app", {1, 3000.0 * kMi}}}}, &target);

  engine::Engine restored = loaded(saved());
  EXPECT_GT(decision(restored, 0, Resource::kMemory).recommended.request, 3000 * kMi);
  feed({&restored}, 8h);
  EXPECT_LT(decision(restored, 0, Resource::kMemory).recommended.request, usual * 11 / 10);
}

TEST_F(Checkpoint, StaysNearEightKibibytesAndCutsNoForgottenPodBelowItsLoad) {
  set_pods(12);
  feed({&original}, 14 * kDay);
  set_pods(500);
  feed({&original}, 2h);
  EXPECT_LT(saved().size(), 9 * 1024);

  engine::Engine restored = loaded(saved());
  feed({&original, &restored}, 5min);
  const sizing::Plan before = plan_of(original);
  const sizing::Plan after = plan_of(restored);
  EXPECT_EQ(before[0].items[1].need, after[0].items[1].need);
  for (const auto& [a, b] : std::views::zip(before, after))
    EXPECT_GE(static_cast<double>(b.items.at(1).decision.next.request), a.items.at(1).need);
}

TEST_F(Checkpoint, AResizeThatItHasNotHeardOfCountsAsACut) {
  set_pods(2);
  feed({&original}, 2 * kDay);
  pod(0).resized_at = now - 1s;
  engine::Engine restored = loaded(saved());
  pod(1).resized_at = now += 1s;
  EXPECT_LT(decision(restored, 0, Resource::kMemory).next.request, 4096 * kMi);
  EXPECT_EQ(decision(restored, 1, Resource::kMemory).reason, model::Reason::kCoolingDown);
}

TEST_F(Checkpoint, SoDoesOneThatALaggingCacheShowsLateButNotOurOwn) {
  set_pods(2);
  feed({&original}, 2 * kDay);
  engine::Engine restored = loaded(saved());
  now += 20s;
  plan_of(restored);
  pod(0).resized_at = now - 10s;
  pod(1).resized_at = now + 1s;
  EXPECT_EQ(decision(restored, 0, Resource::kMemory).reason, model::Reason::kCoolingDown);
  EXPECT_LT(decision(restored, 1, Resource::kMemory).next.request, 4096 * kMi);
}

TEST_F(Checkpoint, EveryPodThatWasKilledKeepsItsFloor) {
  set_pods(20);
  feed({&original}, 2 * kDay);
  for (size_t i = 0; i < 20; ++i) {
    pod(i).containers[0].oom_killed_at = now;
    pod(i).containers[0].running = true;
  }
  feed({&original}, 5min);
  feed({&original}, 2h);
  engine::Engine restored = loaded(saved());
  feed({&restored}, 5min);
  for (const sizing::PodPlan& plan : plan_of(restored))
    EXPECT_EQ(plan.find("app", Resource::kMemory)->decision.recommended.request, 4916 * kMi);
}

TEST_F(Checkpoint, KeepsAnOomFloorThatThePodNoLongerShows) {
  set_pods(1);
  pod(0).containers[0].oom_killed_at = now + 2h;
  feed({&original}, 2h);
  pod(0).containers[0].oom_killed_at.reset();
  engine::Engine restored = loaded(saved());
  EXPECT_EQ(decision(restored, 0, Resource::kMemory).next.request, 4916 * kMi);
}

TEST_F(Checkpoint, ASectionMayBeUnknownOrMissingButNotOfALaterVersion) {
  struct Section {
    std::string name;
    std::int64_t version = 0;
    std::string bytes;
  };
  set_pods(1);
  feed({&original}, 2h);
  const auto edited = [&](const std::function<void(std::vector<Section>&)>& edit) {
    std::string frame = saved();
    std::string content(1U << 16U, 0);
    content.resize(ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size()));
    std::uint64_t source = 0;
    std::vector<Section> sections;
    Archive::reading(content, Archive::Trust::kOwn)(source, now, sections);
    edit(sections);
    content.clear();
    Archive::writing(content)(source, now, sections);
    frame.resize(ZSTD_compressBound(content.size()));
    frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 1));
    return engine::load_checkpoint(frame, forecast::without_model);
  };

  const engine::Checkpoint of_another_release = must(edited([](std::vector<Section>& sections) {
    sections.back() = {"a later feature", 1, "anything"};
  }));
  EXPECT_EQ(of_another_release.engine.usage().latest_at(), now);
  EXPECT_THAT(error_of(edited([](std::vector<Section>& sections) { ++sections.front().version; })),
              HasSubstr("section usage"));
}

TEST_F(Checkpoint, AnyDamageIsNoticed) {
  set_pods(1);
  feed({&original}, 2h);
  const std::string whole = saved();
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string damaged = whole;
    damaged[i] ^= 0x20;
    // A few bits of a zstd frame mean nothing.
    if (auto read = engine::load_checkpoint(damaged, forecast::without_model)) {
      read->engine.snapshot({target}, {}, now);
      EXPECT_EQ(save_checkpoint(read->engine, read->source, read->saved_at), whole) << i;
    }
    EXPECT_FALSE(engine::load_checkpoint(whole.substr(0, i), forecast::without_model)) << i;
  }
}

/// Released fixtures are never rewritten. With WRITE_CHECKPOINT set, this writes one for a new
/// format.
TEST_F(Checkpoint, EveryReleasedFormatStillOpens) {
  const auto fixture = [](std::int64_t format) {
    return sandbox::source_file(fmt::format("tests/data/checkpoints/format-{}.bin", format));
  };
  set_pods(3);
  pod(2).containers[0].oom_killed_at = kMonday + 14 * kDay;
  feed({&original}, 14 * kDay);
  apply_plan_of_second_pod();
  if (environment("WRITE_CHECKPOINT"))
    must(write_file(fixture(engine::kCheckpointFormat), saved()));
  pod(2).containers[0].oom_killed_at.reset();

  for (std::int64_t format = 1; format <= engine::kCheckpointFormat; ++format) {
    engine::Engine restored = loaded(must(read_file(fixture(format))), format);
    const estimate::Estimator& cpu = *restored.usage().estimator("app", Resource::kCpu);
    EXPECT_EQ(cpu.series().samples(), 14 * 288);
    EXPECT_EQ(restored.usage().latest_at(), now);
    EXPECT_TRUE(cpu.learned_margin(restored.settings()));
    EXPECT_NEAR(history::decode(cpu.series().coarse().peak_ago(13 * 48L, 48)), 350, 100);
    EXPECT_NEAR(restored.usage().estimator("proxy", Resource::kMemory)->observed_peak() / kMi, 255,
                5);
    EXPECT_GT(decision(restored, 0, Resource::kMemory).recommended.request, 750 * kMi);
    EXPECT_EQ(decision(restored, 1, Resource::kCpu).reason, model::Reason::kCoolingDown);
    EXPECT_EQ(restored.events().oom_floor("app", now), 4916 * kMi);
  }
}

}  // namespace
}  // namespace na::test
