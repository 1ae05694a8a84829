// Kubernetes 1.35 to 1.37, and nodes that differ from their API server. No server newer than the
// pinned one is packaged, so a proxy in front of that one gives the newer answers.

#include <random>

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/system.h"
#include "base/text.h"
#include "cluster/fixture.h"
#include "json/value.h"
#include "model/pod_level.h"
#include "sandbox/api_proxy.h"
#include "sizing/rules.h"

namespace na::test {
namespace {

using json::Value;

/// A strategic merge, as far as a resize needs one.
void merge_resize(const Value& patch, Value& spec) {
  if (patch.contains("resources")) spec["resources"].merge_patch(patch["resources"]);
  for (const char* list : {"containers", "initContainers"}) {
    for (const Value& change : patch.value(list, Value::array())) {
      for (Value& container : spec[list]) {
        if (container["name"] == change["name"]) container.merge_patch(change);
      }
    }
  }
}

/// The real server's verdict on a pod with this spec. None is created.
Result<json::Document> validated(kube::Client& client, const std::string& ns, const Value& spec) {
  const Value pod{{"metadata", {{"name", "trial"}}}, {"spec", spec}};
  return client.send({"POST", kube::kPods.in(ns), {{"dryRun", "All"}}, pod.dump()});
}

/// Resizes pod-level resources, as 1.36 does. The real server would refuse, so it keeps them in the
/// annotation `pod-level`, and validates each result as it would a new pod.
class PodLevelServer {
 public:
  PodLevelServer(kube::Client& client, std::string ns) : client_(client), ns_(std::move(ns)) {}

  http::Response operator()(const http::Incoming& request,
                            const sandbox::ApiProxy::Forward& forward) const {
    if (request.path == "/version") return {200, R"({"major": "1", "minor": "36"})"};
    if (!request.path.starts_with("/api/v1/") || !request.path.contains("/pods"))
      return forward(request);
    if (request.path.ends_with("/resize")) return resize(request, forward);
    http::Response response = forward(request);
    if (response.stream) {
      response.stream = std::bind_front(&relay, std::move(response.stream));
    } else if (response.ok()) {
      response.body = shown(response.body).dump();
    }
    return response;
  }

 private:
  static void show(Value& pod) {
    const std::string kept = pod.value(Value::json_pointer("/metadata/annotations/pod-level"), "");
    if (kept.empty()) return;
    const Value resources = Value::parse(yaml(kept).root().dump());
    pod["spec"]["resources"] = pod["status"]["resources"] = resources;
  }

  /// A pod, a list of them or a watch event.
  static Value shown(std::string_view text) {
    Value value = Value::parse(text);
    show(value.contains("object") ? value["object"] : value);
    if (value.contains("items")) std::ranges::for_each(value["items"], show);
    return value;
  }

  static void relay(const std::function<void(const http::Writer&)>& stream,
                    const http::Writer& write) {
    std::string rest;
    stream([&](std::string_view piece) {
      rest += piece;
      std::string lines;
      for (size_t end = rest.find('\n'); end != std::string::npos; end = rest.find('\n')) {
        lines += shown(rest.substr(0, end)).dump() + '\n';
        rest.erase(0, end + 1);
      }
      return write(lines);
    });
  }

  http::Response resize(http::Incoming request, const sandbox::ApiProxy::Forward& forward) const {
    const std::string path = request.path.substr(0, request.path.rfind('/'));
    Value patch = Value::parse(request.body);
    const auto present = client_.get(path);
    if (!present) return {present.error().status, present.error().message};
    Value spec = shown(present->root().dump())["spec"];
    merge_resize(patch["spec"], spec);
    if (const auto valid = validated(client_, ns_, spec); !valid)
      return {422, valid.error().message};
    if (patch["spec"].is_object()) patch["spec"].erase("resources");
    request.body = patch.dump();
    http::Response response = forward(request);
    if (!response.ok()) return response;
    Value kept;
    kept["metadata"]["annotations"]["pod-level"] = spec["resources"].dump();
    return {200, shown(must(client_.send({"PATCH", path, request.parameters, kept.dump(),
                                          kube::kMergePatch}))
                           .root()
                           .dump())
                     .dump()};
  }

  kube::Client& client_;
  std::string ns_;
};

class Versions : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
  }

  void start_behind(sandbox::ApiProxy::Meddler server) {
    proxy_ = must(sandbox::ApiProxy::start(box().plane()));
    proxy_->meddle(std::move(server));
    const std::string token = box().plane().files() / "versions.token";
    must(write_file(token, box().operator_token()));
    start_operator(
        {"--kubeconfig=" + must(proxy_->write_kubeconfig(token)), "--leader-elect=false"});
  }
  /// As PodLevelServer keeps it.
  model::Sizes kept_pod_level() const {
    const std::string kept =
        kubectl({"get", "pods", "-o=jsonpath={.items[0].metadata.annotations.pod-level}"});
    return api::decode_pod_level(yaml("resources: " + kept).root());
  }
  void add_node(const std::string& os, const std::string& version) const {
    must(box().nodes().add({ns, {{"kubernetes.io/os", os}}, {{"dedicated", "", "NoSchedule"}}},
                           {4000, 8 * kGi}));
    set_kubelet_version(version);
  }
  void set_kubelet_version(const std::string& version) const {
    kubectl({"patch", "node", ns, "--subresource=status", "-p",
             "status: {nodeInfo: {kubeletVersion: " + version + "}}"});
  }

 private:
  std::unique_ptr<sandbox::ApiProxy> proxy_;
};

TEST_F(Versions, PodLevelResourcesAreSizedAtCreationAndByRollout) {
  set_usage({500, mebibytes(400)});
  deploy({.containers = container("app", ""),
          .more = "resources: {requests: {cpu: 100m, memory: 256Mi}, limits: {memory: 1Gi}}"});
  start_operator();
  autoscale();
  EVENTUALLY(condition("Resized").reason == "PodLevelResources");
  autoscale("resize: {strategy: InPlaceOrRollout}");
  EVENTUALLY(all_request(600, 1));
  const model::Pod pod = pods().at(0);
  EXPECT_EQ(pod.resources->pod_level, (model::Sizes{{600, 0}, {480 * kMi, kGi}}));
  EXPECT_EQ(pod.containers[0].own(), model::Sizes());
  EXPECT_EQ(pod.containers[0].original, (model::Sizes{{100, 0}, {256 * kMi, kGi}}));
  EXPECT_EQ(metric("resizes_total"), 0);
}

TEST_F(Versions, From136APodGrowsWithItsContainersAndIsRescued) {
  deploy({.containers =
              container("app", "requests: {cpu: 100m, memory: 240Mi}, limits: {memory: 300Mi}") +
              container("log", ""),
          .annotations =
              "pod-level: '{requests: {cpu: 300m, memory: 300Mi}, limits: {memory: 300Mi}}'"});
  start_behind(PodLevelServer(client(), ns));
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600 && kept_pod_level().cpu.request == 800);
  set_usage([](auto&, const std::string& name, Instant) {
    return Usage{500, mebibytes(name == "app" ? 320 : 10)};
  });
  EVENTUALLY(in_force().memory.limit >= 400 * kMi && kept_pod_level().memory.limit >= 460 * kMi);
  EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 0);
}

TEST_F(Versions, From136AnOnlyContainerIsSizedThroughItsPod) {
  deploy({.containers = container("app", ""),
          .annotations = "pod-level: '{requests: {cpu: 100m, memory: 128Mi}}'"});
  start_behind(PodLevelServer(client(), ns));
  autoscale();
  EVENTUALLY(kept_pod_level() == model::Sizes{{600, 0}, {240 * kMi, 0}});
  EVENTUALLY(condition("Resized").reason == "UpToDate");
  EXPECT_EQ(pods().at(0).containers[0].spec, model::Sizes());
}

/// Whatever the rules want, the real server takes the pod that results, in the same QoS class.
TEST_F(Versions, EveryPodLevelSizeIsValid) {
  const std::array<std::string, 4> pod_levels{
      "limits: {cpu: 2, memory: 2Gi}", "requests: {cpu: 1, memory: 1Gi}",
      "requests: {cpu: 2, memory: 2Gi}, limits: {cpu: 2, memory: 2Gi}",
      "requests: {cpu: 1, memory: 2Gi}, limits: {cpu: 2, memory: 2Gi}"};
  const std::array<std::string, 3> own_sizes{"", "requests: {cpu: 200m}",
                                             "limits: {cpu: 400m, memory: 400Mi}"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const auto any_of = [&](const auto& all) { return all.at(random() % all.size()); };
  int pods_changed = 0;
  for (int i = 0; i < 120; ++i) {
    const std::string second = container("second", any_of(own_sizes));
    const std::string written = fmt::format(
        "{{resources: {{{}}}, containers: [{}{}], initContainers: [{}]}}", any_of(pod_levels),
        container("app", any_of(own_sizes)), i % 3 == 1 ? second : "", i % 3 == 2 ? second : "");
    const json::Document before =
        must(validated(client(), ns, Value::parse(yaml(written).root().dump())));
    const auto pod = std::make_shared<model::Pod>(api::decode_pod(before.root()));
    pod->resources->fixed = {i % 4 == 0, i % 4 == 0};
    sizing::PodPlan plan{pod};
    for (const model::Container& one : pod->containers) {
      for (const model::Resource resource : model::kResources) {
        const model::Amount request =
            any_of(std::array{50, 400, 2000, 2048, 3000}) * granule(resource);
        model::Amount limit =
            requests_equal_limits(*pod) ? request : request * any_of(std::array{1, 2});
        if (one.spec[resource].limit == 0) limit = 0;
        if (one.role == model::Role::kApp)
          plan.items.push_back({&one, resource, {.next = {request, limit}}});
      }
    }
    sizing::apply_constraints(plan, {}, {});
    const std::string patch = api::resize_patch(*pod, plan.result());
    SCOPED_TRACE(written + patch);
    Value spec = Value::parse(before["spec"].dump());
    merge_resize(Value::parse(patch).value("spec", Value::object()), spec);
    const auto after = validated(client(), ns, spec);
    ASSERT_TRUE(after) << error_of(after);
    EXPECT_EQ((*after)["status"]["qosClass"].text(), before["status"]["qosClass"].text());
    const bool changed =
        patch.contains(R"(],"resources")") || patch.contains(R"("spec":{"resources")");
    EXPECT_FALSE(changed && pod->resources->fixed.cpu);
    pods_changed += changed ? 1 : 0;
  }
  EXPECT_GT(pods_changed, 60);
}

class RefusedForItsNode : public Versions, public testing::WithParamInterface<const char*> {};

TEST_P(RefusedForItsNode, IsInfeasibleAndLeadsToARollout) {
  deploy();
  start_behind([cause = GetParam()](const http::Incoming& request, const auto& forward) {
    if (!request.path.ends_with("/resize") || !request.body.contains("cpu"))
      return forward(request);
    return http::Response{
        403,
        fmt::format(
            R"({{"kind": "Status", "message": "not on this node", "details": {{"causes": [{{"reason": "{}"}}]}}}})",
            cause)};
  });
  autoscale();
  EVENTUALLY(condition("Resized").reason == "Infeasible" && in_force().memory.request == 240 * kMi);
  EXPECT_THAT(condition("Resized").message, HasSubstr("not on this node"));
  pass_ticks();
  EXPECT_EQ(metric(R"(resizes_total{outcome="refused"})"), 1);
  autoscale("resize: {strategy: InPlaceOrRollout}");
  EVENTUALLY(all_request(600, 1));
}

INSTANTIATE_TEST_SUITE_P(Versions, RefusedForItsNode,
                         testing::Values("NodeCapacity", "UnsupportedPlatform"));

TEST_F(Versions, MetricsAreReadFromV1WhenOnlyThatIsServed) {
  const auto beta_answers = std::make_shared<std::atomic<int>>(404);
  deploy();
  start_behind([beta_answers](http::Incoming request, const auto& forward) {
    constexpr std::string_view kGa = "/apis/metrics.k8s.io/v1/";
    if (request.path.starts_with("/apis/metrics.k8s.io/v1beta1/"))
      return http::Response{*beta_answers, "no"};
    if (request.path.starts_with(kGa)) request.path.insert(kGa.size() - 1, "beta1");
    return forward(request);
  });
  autoscale();
  EVENTUALLY(in_force().cpu.request == 600);
  *beta_answers = 503;
  set_usage({1000, mebibytes(200)});
  EVENTUALLY(in_force().cpu.request >= 1200);
}

TEST_F(Versions, AMemoryLimitFallsOnlyOnceItsOwnKubeletIsNewEnough) {
  add_node("linux", "v1.33.4-eks-1");
  deploy({.containers = container(
              "app", "requests: {cpu: 600m, memory: 1Gi}, limits: {cpu: 600m, memory: 1Gi}"),
          .more = "nodeName: " + ns});
  start_operator();
  autoscale(
      "resize: {limits: Follow, resources: {memory: {}}, scaleDown: {minHistory: 0s, maxPercent: "
      "100}}");
  EVENTUALLY(condition("Resized").reason == "MemoryLimitFixed");
  EXPECT_THAT(na({"doctor", "-n", ns}).out, HasSubstr(ns + " with 1.33"));
  EXPECT_EQ(in_force().memory.limit, kGi);
  set_kubelet_version("v1.34.3");
  EVENTUALLY(in_force().memory.limit < kGi);
}

TEST_F(Versions, APodIsKnownAsWindowsByItsNode) {
  add_node("windows", "v1.34.3");
  deploy({.more = "nodeName: " + ns});
  start_operator();
  autoscale();
  EVENTUALLY(condition("Resized").reason == "WindowsPod");
  EXPECT_EQ(metric("resizes_total"), 0);
}

TEST_F(Versions, CpuIsLeftToAVpaThatBoostsInModeOff) {
  const auto set_vpa = [&](std::string_view more) {
    apply_foreign(
        fmt::format("{{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler, metadata: "
                    "{{name: boost}}, spec: {{targetRef: {{kind: Deployment, name: api}}, "
                    "updatePolicy: {{updateMode: 'Off'}}, {}}}}}",
                    more));
  };
  set_vpa("startupBoost: {cpu: {type: Quantity, quantity: '1'}}");
  deploy();
  start_operator();
  autoscale();
  EVENTUALLY(in_force().memory.request == 240 * kMi &&
             condition("Resized").reason == "VPAStartupBoost");
  EXPECT_EQ(in_force().cpu.request, 100);
  EXPECT_THAT(status().stored.new_pods,
              ElementsAre(testing::Field(&model::NewPodSize::resource, model::Resource::kMemory)));
  set_vpa("");
  EVENTUALLY(in_force().cpu.request == 600);
}

}  // namespace
}  // namespace na::test
