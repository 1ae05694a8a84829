#include "base/text.h"
#include "cluster/prometheus_fixture.h"
#include "sources/prometheus/reader.h"

namespace na::test {
namespace {

constexpr Usage kOneCore{1000, mebibytes(200)};

class PrometheusDelay : public PrometheusTest {
 protected:
  /// An hour of 30 s scrapes, whose last is 50 s before the latest whole minute.
  void record_late(const std::string& pod) {
    const Duration late = start - align_down(start, 1min) + 50s;
    record(pod, kOneCore, 1h + late, late);
  }

  /// A pod that uses one core, and whose samples reach Prometheus `lag` after they are taken.
  struct Feed {
    std::string pod;
    Duration interval;
    Duration lag;
    Instant next;
    Instant stops_at = Instant::max();
  };

  /// What a reader with default options finds, and whether its last frame was fresh at each tick.
  struct Readings {
    std::map<std::string, std::vector<double>> cpu;
    std::vector<bool> fresh;
  };

  void deliver(Feed& feed, Instant now) {
    sandbox::TimeSeries cpu{{{"__name__", "container_cpu_usage_seconds_total"},
                             {"namespace", ns},
                             {"pod", feed.pod},
                             {"container", "app"}}};
    for (; feed.next <= std::min(now - feed.lag, feed.stops_at); feed.next += feed.interval)
      cpu.samples.emplace_back(feed.next, unix_seconds(feed.next));
    if (!cpu.samples.empty()) must(prometheus->backfill({cpu}));
  }

  /// Ticks every 20 s of an imaginary clock, for the 12 minutes up to `start`.
  Readings follow(std::vector<Feed> feeds) {
    model::Target target{.ns = ns, .name = "api"};
    for (const Feed& feed : feeds) {
      target.pods.push_back(std::make_shared<model::Pod>(model::Pod{
          .name = feed.pod, .containers = {{.name = "app", .running = true}}, .running = true}));
    }
    const sources::PrometheusApi api(
        sources::direct_transport(http, {must(http::Url::parse(prometheus->url()))}, {}));
    sources::PrometheusReader reader({.lookback = 10min, .resources = {true, false}});
    Readings readings;
    Instant last_at;
    const auto take = [&](const history::Frame& frame) {
      EXPECT_TRUE(last_at == Instant() || frame.at == last_at + 1min) << "a step was skipped";
      last_at = frame.at;
      for (const auto& reading : frame.readings)
        readings.cpu[reading.pod].push_back(reading.usage.cpu);
    };
    for (Instant now = start - 12min; now <= start; now += 20s) {
      for (Feed& feed : feeds) deliver(feed, now);
      if (reader.due(now)) must(reader.read(api, target, now, take));
      readings.fresh.push_back(now - last_at <= reader.max_age());
    }
    return readings;
  }

  http::Client http;
};

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::Ge;
using testing::SizeIs;

TEST_F(PrometheusDelay, LateSamplesAreNotReadAsLowerUsage) {
  deploy({.name = "pair", .replicas = 2});
  record_late(pods().at(0).name);
  record(pods("pair").at(0).name, kOneCore, 1h);
  record_late(pods("pair").at(1).name);
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 30m", "");
  create_autoscaler("pair", fmt::format(R"(metrics: {{type: Prometheus, prometheus: {{url: "{}",
      lookback: 30m, targetRef: {{kind: Deployment, name: pair}}}}}})",
                                        prometheus->url()));
  EVENTUALLY(!status().containers.empty() && !status("pair").containers.empty());
  EXPECT_EQ(status().last_resource_values.at("cpu"), "1000");
  EXPECT_EQ(status("pair").last_resource_values.at("cpu"), "2000");
}

TEST_F(PrometheusDelay, TheWindowSuitsTheScrapeInterval) {
  record(pods().at(0).name, kOneCore, 2h + 7s, -5min, {}, 90s);
  start_operator();
  autoscale_from(prometheus->url(), "lookback: 1h, resources: [cpu]");
  EVENTUALLY(status().last_metrics_count > 0);
  EXPECT_GE(status().last_metrics_count, 61);
  EVENTUALLY(in_force().cpu.request == 1200);
}

TEST_F(PrometheusDelay, EveryStepIsReadTrueAndFreshWhateverTheLagAndInterval) {
  for (const auto& [interval, lag] : std::vector<std::pair<Duration, Duration>>{{15s, 0s},
                                                                                {30s, 30s},
                                                                                {30s, 60s},
                                                                                {1min, 45s},
                                                                                {1min, 4min},
                                                                                {2min, 90s},
                                                                                {30s, 10min}}) {
    const std::string pod = fmt::format("api-{}-{}", interval / 1s, lag / 1s);
    SCOPED_TRACE(pod);
    Readings readings = follow({{pod, interval, lag, start - 1h - 7s}});
    EXPECT_THAT(readings.cpu[pod], AllOf(SizeIs(Ge(20)), Each(DoubleNear(1000, 0.1))));
    // A long lag is believed once samples have been seen to arrive.
    EXPECT_EQ(std::ranges::count(readings.fresh | std::views::drop(3), false), 0);
  }
}

TEST_F(PrometheusDelay, ALatePodIsWaitedForButNotOneWhoseSamplesStop) {
  Readings readings = follow({{"api-a", 30s, 0s, start - 1h},
                              {"api-b", 30s, 2min, start - 1h - 11s},
                              {"api-c", 30s, 0s, start - 1h - 23s, start - 9min}});
  for (const char* pod : {"api-a", "api-b"})
    EXPECT_THAT(readings.cpu[pod], AllOf(SizeIs(Ge(21)), Each(DoubleNear(1000, 0.1))));
  EXPECT_THAT(readings.cpu["api-c"], AllOf(SizeIs(Ge(14)), Each(DoubleNear(1000, 0.1))));
  EXPECT_EQ(std::ranges::count(readings.fresh, false), 0);
}

TEST_F(PrometheusDelay, SamplesThatStopAreNotTakenForLateOnes) {
  Readings readings = follow({{"api-a", 30s, 30s, start - 1h, start - 6min}});
  EXPECT_THAT(readings.cpu["api-a"], AllOf(SizeIs(Ge(15)), Each(DoubleNear(1000, 0.1))));
  EXPECT_TRUE(readings.fresh.front());
  EXPECT_FALSE(readings.fresh.back());
}

TEST_F(PrometheusDelay, VeryLateSamplesAreReadButAreStale) {
  Readings readings = follow({{"api-a", 30s, 30min, start - 2h}});
  EXPECT_THAT(readings.cpu["api-a"], AllOf(SizeIs(Ge(22)), Each(DoubleNear(1000, 0.1))));
  EXPECT_EQ(std::ranges::count(readings.fresh, true), 0);
}

TEST_F(PrometheusDelay, ALongerDelayCanBeSet) {
  record(pods().at(0).name, kOneCore, 3h, 25min);
  const auto doctor = [&](const std::string& delay) {
    return na({"doctor", "-n", ns, "-p", proxy_url(), "--prometheus-delay=" + delay}).out;
  };
  EXPECT_THAT(doctor("0s"), testing::ContainsRegex("FAILED +Ingestion delay +[^\n]* 2[56]m"));
  EXPECT_THAT(doctor("30m"), testing::ContainsRegex("ok +Ingestion delay"));
  start_operator();
  autoscale_from(proxy_url(), "lookback: 1h, delay: 30m");
  EVENTUALLY(in_force().cpu.request == 1200);
}

TEST_F(PrometheusDelay, ScanStopsAtTheLastSampleOrTheGivenDelay) {
  record_late(pods().at(0).name);
  const auto read_until = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"scan", "-n", ns, "-p", proxy_url(), "--prometheus-step=1m"});
    const std::string out = na(flags).out;
    return must(parse_rfc3339(out.substr(out.find("up to ") + 6, 20)));
  };
  EXPECT_EQ(read_until({}), align_down(start, 1min) - 1min);
  const Instant delayed = read_until({"--prometheus-delay=10m"});
  EXPECT_LE(delayed, wall_clock() - 10min);
  EXPECT_GE(delayed, start - 12min);
}

}  // namespace
}  // namespace na::test
