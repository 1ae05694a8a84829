#include <csignal>

#include "api/core/admission.h"
#include "api/core/objects.h"
#include "base/system.h"
#include "base/text.h"
#include "cluster/fixture.h"
#include "controllers/webhook/registration.h"
#include "http/server.h"
#include "sandbox/authority.h"

namespace na::test {
namespace {

class Webhook : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    set_usage({500, mebibytes(200)});
  }

  /// A copy of the first pod's template and owner, as admission would store it. None is created.
  json::Document admitted(const std::string& containers = "",
                          const std::string& metadata = "") const {
    const json::Document sets =
        must(client().get(kube::Kind{"/apis/apps/v1", "replicasets"}.in(ns)));
    const json::View set = sets["items"].items().at(0);
    const std::string spec =
        containers.empty()
            ? set["spec"]["template"]["spec"].dump()
            : "{automountServiceAccountToken: false, containers: [" + containers + "]}";
    const std::string pod = fmt::format(
        "{{metadata: {{name: new, ownerReferences: [{{apiVersion: apps/v1, kind: ReplicaSet, name: "
        "{}, uid: {}, controller: true}}], {}}}, spec: {}}}",
        set["metadata"]["name"].text(), set["metadata"]["uid"].text(), metadata, spec);
    return must(
        client().send({"POST", kube::kPods.in(ns), {{"dryRun", "All"}}, yaml(pod).root().dump()}));
  }
  model::Sizes at_birth(const std::string& containers = "") const {
    return api::decode_pod(admitted(containers).root()).containers.at(0).spec;
  }
  static std::string trusted() {
    return controllers::trusted_by(
        must(client().get(std::string(controllers::kRegistrationPath))).root());
  }
};

TEST_F(Webhook, AScaleOutIsBornAtSizeAndTheTemplateIsUntouched) {
  start_operator();
  deploy();
  autoscale();
  EVENTUALLY(at_birth().cpu.request == 600);
  kubectl({"scale", "deploy/api", "--replicas=3"});
  EVENTUALLY(pods().size() == 3);
  pass_ticks();
  EXPECT_EQ(metric(R"(resizes_total{outcome="applied"})"), 1);
  EXPECT_EQ(kubectl({"get", "pods", "-o=jsonpath={..spec..requests.cpu}"}), "600m 600m 600m");
  EXPECT_EQ(kubectl({"get", "deploy/api", "-o=jsonpath={..requests.cpu} {.metadata.generation}"}),
            "100m 2");
  EXPECT_EQ(admitted()["metadata"]["annotations"][api::kOriginalAnnotation].text(),
            R"({"app":{"requests":{"cpu":"100m","memory":"128Mi"}}})");

  autoscale("resize: {dryRun: true}");
  EVENTUALLY(at_birth().cpu.request == 100);
}

TEST_F(Webhook, AnEditOfTheTemplateIsANewBaseline) {
  start_operator();
  deploy();
  autoscale();
  EVENTUALLY(at_birth().memory.request == 240 * kMi);
  kubectl({"set", "resources", "deploy/api", "--requests=memory=4Gi"});
  EVENTUALLY(pods().size() == 1 && in_force() == model::Sizes{{600, 0}, {4 * kGi, 0}});
  EVENTUALLY(status().stored.baselines.at(1).edited_at.has_value());
  pass_ticks();
  EXPECT_EQ(at_birth(container("app", "requests: {cpu: 100m, memory: 4Gi}")),
            (model::Sizes{{600, 0}, {4 * kGi, 0}}));
}

TEST_F(Webhook, GoVariablesFollowOnceAndOnlyAsLiterals) {
  const std::string resources = "requests: {cpu: 200m, memory: 120Mi}";
  start_operator();
  deploy({.containers = container("app", resources,
                                  "env: [{name: GOMAXPROCS, value: '2'}, {name: GOMEMLIMIT, value: "
                                  "100MiB}, {name: GOGC, value: '50'}]") +
                        container("other", resources,
                                  "env: [{name: GOMAXPROCS, valueFrom: {resourceFieldRef: "
                                  "{resource: limits.cpu}}}, {name: GOMEMLIMIT, value: 'off'}]"),
          .more = "automountServiceAccountToken: false"});
  autoscale("resize: {containerName: '*'}");
  EVENTUALLY(at_birth().cpu.request == 600);
  const json::Document pod = admitted();
  std::vector<std::string> values;
  for (const json::View one : pod["spec"]["containers"].items()) {
    for (const json::View variable : one["env"].items())
      values.push_back(variable["value"].string());
  }
  EXPECT_THAT(values, ElementsAre("6", "209715200", "50", "", "off"));

  const std::string sized = pod["spec"]["containers"].dump();
  const json::Document again = admitted(sized.substr(1, sized.size() - 2),
                                        "annotations: " + pod["metadata"]["annotations"].dump());
  EXPECT_EQ(api::decode_pod(again.root()).containers, api::decode_pod(pod.root()).containers);
  EXPECT_EQ(again["metadata"]["annotations"].dump(), pod["metadata"]["annotations"].dump());
}

TEST_F(Webhook, SizesASidecarThatALaterWebhookInjects) {
  const sandbox::Scratch files;
  const sandbox::KeyPair authority = must(sandbox::make_authority(files / "ca"));
  const sandbox::KeyPair pair =
      must(sandbox::issue(authority, files / "injector", "/CN=localhost"));
  const std::string patch = yaml("[{op: add, path: /spec/containers/-, value: " +
                                 container("proxy", "requests: {cpu: 100m}") + "}]")
                                .root()
                                .dump();
  const http::Server injector =
      must(http::Server::start({{}, pair.certificate, pair.key}, [&](const http::Incoming& in) {
        return http::Response{
            200,
            api::admission_response(must(json::Document::parse(in.body))["request"]["uid"].text(),
                                    patch),
            {{"Content-Type", "application/json"}}};
      }));
  apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {{name: {0}}}
webhooks:
  - name: injector.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: {{url: "https://127.0.0.1:{1}", caBundle: {2}}}
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {0}}}}}
    rules: [{{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}}])",
                    ns, injector.port(), encode_base64(must(read_file(authority.certificate)))));
  start_operator();
  deploy({.replicas = 0});
  EVENTUALLY(!kubectl({"get", "replicasets", "-o=name"}).empty() &&
             admitted()["spec"]["containers"].items().size() == 2);
  kubectl({"scale", "deploy/api", "--replicas=1"});
  autoscale("resize: {containerName: '*'}");
  EVENTUALLY(api::decode_pod(admitted().root()).containers.at(1).spec.cpu.request == 600);
  EXPECT_EQ(api::already_sized(admitted().root()), (std::vector<std::string>{"app", "proxy"}));
}

TEST_F(Webhook, PodsAreStillCreatedWithTheOperatorDead) {
  start_operator();
  deploy();
  autoscale();
  EVENTUALLY(at_birth().cpu.request == 600);
  running->process.signal(SIGKILL);
  running->process.wait(30s);
  running.reset();
  kubectl({"scale", "deploy/api", "--replicas=2"});
  EVENTUALLY(pods().size() == 2);
  EXPECT_EQ(at_birth().cpu.request, 100);
  // Its Lease would hold up the next test's operator.
  must(box().plane().kubectl(
      {"delete", "lease", "neural-autoscaler", "-n", std::string(sandbox::kOperatorNamespace)}));
}

TEST_F(Webhook, AReplicaThatDoesNotLeadServesTooAndRubbishDoesNoHarm) {
  start_operator();
  deploy();
  autoscale();
  EVENTUALLY(at_birth().cpu.request == 600);
  const sandbox::Operator standby = must(box().run_operator({"--sample-interval=100ms"}));
  EVENTUALLY(fetch(standby.probes_url + "/readyz") == "ok\n");
  const auto ask = [&](const std::string& body) {
    return must(http::Client().send({.method = "POST",
                                     .url = standby.webhook_url,
                                     .headers = {{"Content-Type", "application/json"}},
                                     .body = body,
                                     .tls = {.ca = trusted()},
                                     .proxy = ""}));
  };
  const auto review = [&](const std::string& pod) {
    return ask(yaml(fmt::format("request: {{uid: u, kind: {{kind: Pod}}, operation: CREATE, "
                                "namespace: {}, object: {}}}",
                                ns, pod))
                   .root()
                   .dump());
  };
  const std::string owned =
      "metadata: {labels: {pod-template-hash: x}, ownerReferences: [{kind: ReplicaSet, name: "
      "api-x, controller: true}]}";
  const json::Document answer = must(json::Document::parse(
      review(fmt::format("{{{}, spec: {{containers: [{}]}}}}", owned, Workload().containers))
          .body));
  EXPECT_THAT(must(decode_base64(answer["response"]["patch"].text())), HasSubstr("600m"));
  EXPECT_EQ(metric(standby, "leader"), 0);

  EXPECT_EQ(ask("{").status, 400);
  const auto carrying = [](const std::string& more) {
    return R"({"request":{"uid":"u","more":)" + more + "}}";
  };
  EXPECT_EQ(ask(carrying(std::string(1000, '[') + std::string(1000, ']'))).status, 200);
  EXPECT_EQ(ask(carrying(std::string(1100, '[') + std::string(1100, ']'))).status, 400);
  EXPECT_EQ(ask(carrying('"' + std::string(8 * kMi, 'x') + '"')).status, 413);
  EXPECT_EQ(metric(standby, R"(admissions_total{outcome="malformed"})"), 2);
  for (const char* spec : {"7", "{containers: [7, {name: app, resources: 7, env: 7}]}"}) {
    EXPECT_THAT(review(fmt::format("{{{}, spec: {}}}", owned, spec)).body,
                HasSubstr(R"("allowed":true)"));
  }
}

TEST_F(Webhook, RotatesItsCertificateAndRestoresItsRegistration) {
  start_operator({"--webhook-certificate-lifetime=6s"});
  deploy();
  autoscale();
  EVENTUALLY(at_birth().cpu.request == 600);
  const std::string first = http::unexpired_in(trusted(), Instant()).back();
  EVENTUALLY([&] {
    EXPECT_EQ(at_birth().cpu.request, 600) << "a pod was missed";
    return !trusted().contains(first);
  }());
  must(client().send({.method = "DELETE", .path = std::string(controllers::kRegistrationPath)}));
  EVENTUALLY(client().get(std::string(controllers::kRegistrationPath)) &&
             at_birth().cpu.request == 600);
}

TEST_F(Webhook, NeverSeesItsOwnOrSystemNamespaces) {
  start_operator();
  const auto try_in = [](std::string_view where) {
    (void)client().send(
        {"POST",
         kube::kPods.in(where),
         {{"dryRun", "All"}},
         yaml("{metadata: {name: a}, spec: {containers: [" + Workload().containers + "]}}")
             .root()
             .dump()});
  };
  EVENTUALLY(try_in(ns), metric("admissions_total") > 0);
  const double seen = metric("admissions_total");
  try_in("kube-system");
  try_in(sandbox::kOperatorNamespace);
  EXPECT_EQ(metric("admissions_total"), seen);
}

}  // namespace
}  // namespace na::test
