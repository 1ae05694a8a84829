#include "api/core/objects.h"
#include "base/system.h"
#include "base/text.h"
#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

std::vector<std::string> shell_blocks(std::string_view page) {
  std::vector<std::string> blocks;
  for (size_t start = 0; (start = page.find("```sh\n")) != std::string_view::npos;) {
    page.remove_prefix(start + 6);
    blocks.emplace_back(page.substr(0, page.find("```")));
  }
  return blocks;
}

/// A cluster of its own, without the chart, where shop/api asks for four times the CPU that it
/// uses.
class GettingStarted : public PrometheusTest {
 protected:
  void SetUp() override {
    if (!isolated()) GTEST_SKIP() << "needs a network namespace";
    own = must(sandbox::Sandbox::start_bare());
    ns = "shop";
    must(own->plane().apply(R"(
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {selector: {matchLabels: {app: api}},
 template: {metadata: {labels: {app: api}}, spec: {containers: [{name: app, image: example.invalid/simulated,
 resources: {requests: {cpu: 2, memory: 256Mi}}}]}}}})",
                            ns));
    own->nodes().set_demand(ns, [](auto&&...) { return Usage{500, mebibytes(100)}; });
    EVENTUALLY(pod().running);
    start_prometheus();
    record(pod().name, {500, mebibytes(100)}, 8 * kDay, -5min, {}, 2min);
    publish_service(own->plane(), ns);
    for (const char* folder : {"charts", "config"})
      std::filesystem::create_directory_symlink(sandbox::source_file(folder), files / folder);
  }

  void TearDown() override {}

  model::Pod pod() const {
    const json::Document list = must(own->plane().client().get(kube::kPods.in(ns)));
    return api::decode_pod(list["items"].items().at(0));
  }

  Finished follow(const std::string& block) const {
    return must(run({{"env", "-C", files.path(), "bash", "-euo", "pipefail", "-c", block},
                     {{"KUBECONFIG", own->plane().kubeconfig()},
                      {"HOME", files.path()},
                      {"PATH", NA_BINARY_DIR ":" NA_ENV "/bin:/usr/bin:/bin"}}},
                    3min));
  }

  sandbox::Scratch files;
  std::unique_ptr<sandbox::Sandbox> own;
};

TEST_F(GettingStarted, EveryCommandOfThePageDoesWhatItSays) {
  std::vector<model::Amount> requests;
  std::string said;
  for (const std::string& block :
       shell_blocks(must(read_file(sandbox::source_file("docs/getting-started.md"))))) {
    std::jthread kubelet;
    if (block.contains("helm uninstall"))
      kubelet = std::jthread(
          [&] { EXPECT_EQ(error_of(own->run_job("neural-autoscaler-cleanup")), "(no error)"); });
    const Finished finished = follow(block);
    ASSERT_EQ(finished.exit_code, 0) << block << finished.out << finished.err;
    said += finished.out;
    // Simulated nodes run no images.
    if (block.contains("helm install")) {
      must(own->adopt_release());
      running = must(own->run_operator({"--sample-interval=100ms"}));
    }
    // Nor is there a cluster DNS.
    if (block.contains("--manifests")) {
      must(sandbox::output_of({"sed", "-i", fmt::format("s|url: .*|url: {}|", prometheus->url()),
                               files / "shop.yaml"}));
    }
    if (block.contains("helm uninstall")) running.reset();
    const model::Amount request = pod().containers.at(0).spec.cpu.request;
    if (requests.empty() || request != requests.back()) requests.push_back(request);
  }
  EXPECT_THAT(requests,
              ElementsAre(2000, testing::AllOf(testing::Ge(500), testing::Le(600)), 2000));
  EXPECT_THAT(said, testing::ContainsRegex("Recommendation +600m"));
  EXPECT_THAT(said, testing::ContainsRegex("\\+ +cpu: 6[0-9]0m")) << "export's diff";
  EXPECT_THAT(must(read_file(files / "report.html")), HasSubstr("Deployment/api"));
  EXPECT_THAT(must(own->plane().kubectl(
                  {"get", "crd,mutatingwebhookconfigurations,clusterroles", "-o=name"})),
              Not(HasSubstr("neural")));
}

}  // namespace
}  // namespace na::test
