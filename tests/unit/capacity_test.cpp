#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "api/core/placement.h"
#include "api/core/scheduling.h"
#include "gpu/packing.h"
#include "gpu/placeholders.h"
#include "support/now.h"
#include "support/results.h"

namespace na::test {
namespace {

using gpu::Piece;
using model::Amount;
using model::kWholeGpu;

constexpr model::PerResource<Amount> kHugeNode{model::kLargestAmount, model::kLargestAmount};

Result<std::optional<model::GpuRequest>> request(std::string_view annotations,
                                                 std::string_view limits = "") {
  return api::decode_gpu_request(
      yaml(fmt::format("{{metadata: {{annotations: {{{}}}}}, spec: {{containers: [{{resources: "
                       "{{limits: {{{}}}}}}}]}}}}",
                       annotations, limits))
          .root());
}

/// `count` pending pods in one pool.
struct Backlog {
  Backlog(int count, std::string_view annotations, Amount card_mib = 24'000)
      : pool{"pool", {card_mib}, kHugeNode} {
    const auto scheduling = std::make_shared<model::Scheduling>(model::Scheduling{
        .scheduler = "kai", .unschedulable = true, .live = true, .gpu = request(annotations)});
    for (int i = 0; i < count; ++i)
      pods.push_back(std::make_shared<model::Pod>(model::Pod{.scheduling = scheduling}));
    demand =
        gpu::demand_of({pods, "kai", 0, {}, nullptr, [this](const model::Pod&) { return &pool; }});
  }

  gpu::Pool pool;
  std::vector<podgroups::PodPointer> pods;
  gpu::Demand demand;
};

std::int64_t gpus_for(int count, std::string_view annotations, Amount card_mib = 24'000) {
  return gpu::PlaceholderPlanner({})
      .plan(Backlog(count, annotations, card_mib).demand, {}, kNow)
      .gpus_needed;
}

TEST(GpuDemand, IsPackedInIntegers) {
  EXPECT_EQ(gpus_for(2, "gpu-fraction: '0.5'"), 1);
  EXPECT_EQ(gpus_for(10, "gpu-fraction: '0.6'"), 10);
  EXPECT_EQ(gpus_for(20, "gpu-fraction: '0.1'"), 2);
  EXPECT_EQ(gpus_for(20, "gpu-fraction: '0.05'"), 1);
  EXPECT_EQ(gpus_for(1, "gpu-fraction: '0.004'"), 1);
  EXPECT_EQ(gpus_for(10, "gpu-memory: '20000'"), 10);
  EXPECT_EQ(gpus_for(24, "gpu-memory: '2000'", 46'068), 2);
}

TEST(GpuRequest, TheNewerKeyWinsAndNonsenseNamesItsAnnotation) {
  EXPECT_EQ(must(request("gpu-fraction: '0.5', nvidia.com/container.a.gpu-memory.request: 1Gi, "
                         "nvidia.com/container.a.gpu-memory.limit: 9Gi, "
                         "nvidia.com/container.b.gpu-memory.limit: 1G")),
            (model::GpuRequest{.memory_mib = 1024 + 954}));
  EXPECT_EQ(must(request("gpu-fraction: ''")), std::nullopt);
  EXPECT_EQ(must(request(fmt::format("gpu-fraction: '1{}e-1002'", std::string(1001, '0'))))->share,
            kWholeGpu / 10);
  for (const char* text : {"0", "1", "1.5", "-0.5", "NaN", "500m", "0,5", "1e400"}) {
    EXPECT_THAT(error_of(request(fmt::format("gpu-fraction: '{}'", text))),
                HasSubstr("gpu-fraction: "))
        << text;
  }
  EXPECT_THAT(error_of(request("gpu-memory: 2Gi")), HasSubstr("gpu-memory: "));
  EXPECT_THAT(error_of(request("gpu-memory: '1', gpu-fraction-num-devices: '99999999999'")),
              HasSubstr("num-devices: "));
  EXPECT_THAT(error_of(request("gpu-fraction-num-devices: '2'")), HasSubstr("needs"));
  EXPECT_THAT(error_of(request("gpu-memory: '1', gpu-fraction: '0.5'")), HasSubstr("exclude"));
  EXPECT_THAT(error_of(request("gpu-memory: '1'", "nvidia.com/gpu: '1'")), HasSubstr("exclude"));
}

Amount up_to(Amount most) { return *rc::gen::resize(100, rc::gen::inRange<Amount>(1, most + 1)); }

RC_GTEST_PROP(Packing, SeatsEveryPodAndOverfillsNothing, ()) {
  const model::PerResource<Amount> node{up_to(40), up_to(40)};
  std::vector<Piece> pieces(up_to(40));
  for (Piece& piece : pieces)
    piece = {up_to(100) * kWholeGpu / 100, up_to(3) == 1 ? up_to(4) : 1, {up_to(10), up_to(10)}};

  std::vector<std::int64_t> seats(pieces.size());
  for (const gpu::Bin& bin : gpu::pack(pieces, node)) {
    for (const gpu::Bin::Gpu& gpu : bin.gpus) {
      Amount used = 0;
      for (const size_t piece : gpu.pieces) {
        used += pieces[piece].share;
        ++seats[piece];
        RC_ASSERT(std::ranges::count(gpu.pieces, piece) == 1 &&
                  std::ranges::count(bin.pieces, piece) == 1);
      }
      RC_ASSERT(used <= kWholeGpu);
    }
    Amount cpu = 0;
    for (const size_t piece : bin.pieces) cpu += pieces[piece].requests.cpu;
    RC_ASSERT(cpu == bin.requests.cpu);
    RC_ASSERT(bin.pieces.size() == 1U || (cpu <= node.cpu && bin.requests.memory <= node.memory));
  }
  RC_ASSERT(std::ranges::equal(seats, pieces, {}, {}, &Piece::devices));
}

/// Exact, over subsets: the fewest GPUs for each, and the least load on the last of them.
Amount optimum(const std::vector<Piece>& pieces) {
  std::vector<std::pair<Amount, Amount>> best(size_t{1} << pieces.size(),
                                              {model::kLargestAmount, 0});
  best[0] = {0, kWholeGpu};
  for (size_t set = 0; set < best.size(); ++set) {
    for (size_t i = 0; i < pieces.size(); ++i) {
      const size_t larger = set | (size_t{1} << i);
      const auto [gpus, load] = best[set];
      const Amount share = pieces[i].share;
      if (larger != set)
        best[larger] =
            std::min(best[larger], load + share <= kWholeGpu ? std::pair(gpus, load + share)
                                                             : std::pair(gpus + 1, share));
    }
  }
  return best.back().first;
}

RC_GTEST_PROP(Packing, IsWithinOneGpuOfTheOptimum, ()) {
  std::vector<Piece> pieces(up_to(9));
  for (Piece& piece : pieces) piece.share = up_to(70) * kWholeGpu / 100;
  RC_ASSERT(std::ssize(gpu::pack(pieces, kHugeNode)) <= optimum(pieces) + 1);
}

TEST(PlaceholderPlanner, AWidePodDoesNotTakeTheWholeCap) {
  const model::Pod pod;
  const gpu::Demand demand{{{{"wide", "a", 64, {}, {&pod}}},
                            {{"narrow", "b", 1, {}, {&pod}}},
                            {{"huge", "c", 65, {}, {&pod}}}}};
  const gpu::PlaceholderPlan plan = gpu::PlaceholderPlanner({}).plan(demand, {}, kNow);
  ASSERT_EQ(plan.create.size(), 1);
  EXPECT_EQ(plan.create[0].wanted->shape, "narrow");
  EXPECT_EQ(plan.notices.at(0).reason, "TooManyGpus");
}

TEST(GpuDemand, AStuckPoolGetsWhatOthersLeaveOfItsQueue) {
  const std::array<gpu::Pool, 2> pools{{{"stuck", {}, kHugeNode}, {"fine", {}, kHugeNode}}};
  const auto scheduling = std::make_shared<model::Scheduling>(model::Scheduling{
      .unschedulable = true, .live = true, .gpu = request("gpu-fraction: '0.9'"), .queue = "q"});
  const std::vector<podgroups::PodPointer> pods{
      std::make_shared<model::Pod>(model::Pod{.name = "old", .scheduling = scheduling}),
      std::make_shared<model::Pod>(model::Pod{.scheduling = scheduling})};
  gpu::Scene scene{
      pods,    "",
      0,       {{"q", "", {{kWholeGpu, 0, 0}}}},
      nullptr, [&](const model::Pod& pod) { return &pools.at(pod.name == "old" ? 0 : 1); }};
  EXPECT_EQ(demand_of(scene).by_pool.at(0).at(0).pool, "stuck");
  scene.stuck_pools = {"stuck"};
  EXPECT_EQ(demand_of(scene).by_pool.at(0).at(0).pool, "fine");
}

TEST(Placement, KeepsAPodToTheNodesOfItsKaiShard) {
  EXPECT_EQ(api::placement_of(yaml("metadata: {labels: {kai.scheduler/node-pool: a}}").root()),
            R"({"nodeSelector":{"kai.scheduler/node-pool":"a"}})");
}

TEST(GpuNode, HasItsCardInMibAndNoUsableGpusWhileCordoned) {
  const auto node = [](std::string_view card, bool cordoned) {
    return api::decode_gpu_node(
        yaml(
            fmt::format("{{metadata: {{labels: {{nvidia.com/gpu.memory: '{}'}}}}, spec: "
                        "{{unschedulable: {}}}, status: {{allocatable: {{nvidia.com/gpu: '4'}}}}}}",
                        card, cordoned))
            .root());
  };
  EXPECT_EQ(node("16384", false).card_mib, 16'384);
  EXPECT_EQ(node("17179869184", false).card_mib, 16'384);
  EXPECT_EQ(node("", false).usable_gpus, 4);
  EXPECT_EQ(node("", true).usable_gpus, 0);
}

TEST(Placement, EqualConstraintsAreEqualTextAndMatchNodesAsTheSchedulerWould) {
  const auto placement = [](std::string_view spec) {
    return api::placement_of(yaml(fmt::format("spec: {{{}}}", spec)).root());
  };
  EXPECT_EQ(
      placement("nodeSelector: {a: x, b: y}, tolerations: [{key: p}, {key: q}]"),
      placement("tolerations: [{key: q}, {key: p}], nodeSelector: {b: y, a: x}, affinity: {}"));

  const model::NodeTraits node{
      "n",
      {{"size", "24"}},
      {{"gpu", "yes", "NoSchedule"}, {"node.kubernetes.io/not-ready", "", "NoSchedule"}}};
  const auto admits = [&](const std::string& text) {
    return api::admits(must(json::Document::parse(text)).root(), node);
  };
  const std::string tolerant = placement("tolerations: [{key: gpu, value: 'yes'}]");
  const auto requiring = [&](std::string_view one) {
    return api::narrowed(
        tolerant,
        yaml(fmt::format("nodeSelectorTerms: [{{matchExpressions: [{{{}}}]}}]", one)).root());
  };
  EXPECT_FALSE(admits(placement("")));
  EXPECT_TRUE(admits(requiring("key: size, operator: Gt, values: ['16']")));
  EXPECT_FALSE(admits(requiring("key: size, operator: DoesNotExist")));
  EXPECT_TRUE(admits(api::avoiding(requiring("key: size, operator: Exists"), "zone", {"east"})));
  EXPECT_FALSE(admits(api::avoiding(requiring("key: size, operator: Exists"), "size", {"24"})));
  EXPECT_EQ(api::selector_text(yaml("{matchLabels: {a: b}, matchExpressions: [{key: c, operator: "
                                    "NotIn, values: [d, e]}, {key: f, operator: DoesNotExist}]}")
                                   .root()),
            "a=b,c notin (d,e),!f");
}

}  // namespace
}  // namespace na::test
