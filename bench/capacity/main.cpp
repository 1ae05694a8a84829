// The time to plan GPU placeholders for pending pods that are already in the cache.

#include <random>

#include <benchmark/benchmark.h>

#include "api/core/objects.h"
#include "gpu/placeholders.h"

namespace na::bench {
namespace {

constexpr int kPools = 20;
constexpr int kGroupSize = 4;

/// Generated: any share or memory, up to four devices, in groups, over twenty node selectors.
std::vector<podgroups::PodPointer> pending_pods(std::int64_t count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): runs must be comparable.
  const auto up_to = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
  std::vector<podgroups::PodPointer> pods;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::string share = i % 3 == 0 ? fmt::format(R"("gpu-memory": "{}")", up_to(20'000))
                                         : fmt::format(R"("gpu-fraction": "0.{:02}")", up_to(99));
    const std::string pod = fmt::format(
        R"({{"metadata": {{"name": "pod-{0}", "namespace": "team", "annotations": {{{1},
               "gpu-fraction-num-devices": "{2}", "pod-group-name": "group-{3}"}}}},
             "spec": {{"schedulerName": "kai-scheduler", "nodeSelector": {{"pool": "{4}"}},
               "containers": [{{"resources": {{"requests": {{"cpu": "{5}m", "memory": "{6}Mi"}}}}}}]}},
             "status": {{"phase": "Pending",
               "conditions": [{{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}}]}}}})",
        i, share, i % 10 == 0 ? up_to(4) : 1, i / kGroupSize, up_to(kPools), up_to(8000),
        up_to(16'000));
    pods.push_back(
        std::make_shared<model::Pod>(api::decode_pod(json::Document::parse(pod).value().root())));
  }
  return pods;
}

void plan_placeholders(benchmark::State& state) {
  const std::vector<podgroups::PodPointer> pods = pending_pods(state.range());
  const auto group = std::make_shared<const model::GroupSpec>(kGroupSize);
  while (state.KeepRunning()) {
    std::map<std::string, gpu::Pool> pools;
    const auto pool_of = [&](const model::Pod& pod) {
      const auto [known, is_new] = pools.try_emplace(pod.scheduling->placement);
      if (is_new)
        known->second = {gpu::fingerprint(known->first), {24'000}, {15'000, 56 * model::kGi}};
      return &known->second;
    };
    const gpu::Demand demand = gpu::demand_of({pods,
                                               "kai-scheduler",
                                               0,
                                               {},
                                               [&](const auto&) { return std::shared_ptr(group); },
                                               pool_of});
    const gpu::PlaceholderPlan plan = gpu::PlaceholderPlanner({}).plan(demand, {}, Instant());
    state.counters["gpus_needed"] = static_cast<double>(plan.gpus_needed);
  }
}

// NOLINTNEXTLINE(bugprone-throwing-static-initialization)
BENCHMARK(plan_placeholders)->Arg(1000)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace na::bench
