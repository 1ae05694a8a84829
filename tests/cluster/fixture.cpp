#include "cluster/fixture.h"

#include <csignal>

#include "api/core/objects.h"
#include "base/system.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "sandbox/stand_in.h"

namespace na::test {

namespace {

// Before main, since no thread may have started.
const bool has_own_network =
    sandbox::isolate_network();  // NOLINT(bugprone-throwing-static-initialization)

}  // namespace

bool ClusterTest::isolated() { return has_own_network; }

Finished ClusterTest::na(const std::vector<std::string>& arguments) {
  Command command{{environment("SANDBOX_OPERATOR").value_or(NA_BINARY_DIR "/neural-autoscaler")},
                  {{"KUBECONFIG", box().plane().kubeconfig()}}};
  command.arguments.append_range(arguments);
  return must(run(command, 3min));
}

bool comes_true(const std::function<bool()>& condition) {
  const auto holds = [&] {
    try {
      return condition();
    } catch (const std::out_of_range&) {
      return false;
    }
  };
  return sandbox::wait_until(holds, 1min);
}

std::string container(std::string_view name, std::string_view resources, std::string_view more) {
  return fmt::format("{{name: {}, image: example.invalid/simulated, resources: {{{}}}, {}}},", name,
                     resources, more);
}

sandbox::Sandbox& ClusterTest::box() {
  struct Shared : testing::EmptyTestEventListener {
    void OnTestProgramEnd(const testing::UnitTest& /*tests*/) override { sandbox.reset(); }
    std::unique_ptr<sandbox::Sandbox> sandbox = must(sandbox::Sandbox::start());
  };
  static Shared* shared = [] {
    (void)std::signal(SIGPIPE, SIG_IGN);
    auto* listener = new Shared;
    testing::UnitTest::GetInstance()->listeners().Append(listener);
    return listener;
  }();
  return *shared->sandbox;
}

std::string ClusterTest::new_namespace() {
  const json::Document created =
      must(client().send({.method = "POST",
                          .path = "/api/v1/namespaces",
                          .body = R"({"metadata": {"generateName": "test-"}})"}));
  std::string name = created["metadata"]["name"].string();
  const std::string account = kube::Kind{"/api/v1", "serviceaccounts"}.named(name, "default");
  EXPECT_TRUE(sandbox::wait_until([&] { return client().get(account).has_value(); }, 1min));
  return name;
}

void ClusterTest::SetUp() { ns = new_namespace(); }

void ClusterTest::TearDown() {
  box().metrics().set_fault(nullptr);
  if (running) {
    running->process.signal(SIGTERM);
    EXPECT_EQ(running->process.wait(30s), 0);
    EXPECT_THAT(must(read_file(running->log)), Not(HasSubstr("serviceaccount")))
        << "RBAC refused a call";
    if (HasFailure()) {
      std::cerr << sandbox::tail_of(running->log)
                << kubectl({"get", "nas", "-o=jsonpath={..status}"})
                << kubectl({"get", "pods", "-o=jsonpath={..resources}"}) << '\n';
    }
  }
  for (const kube::Kind& kind : {cluster::kPolicies, cluster::kPauses})
    must(client().send({.method = "DELETE", .path = kind.all()}));
  must(client().send({"DELETE",
                      kConfigMaps.in(sandbox::kOperatorNamespace),
                      {{"labelSelector", "autoscaling.plural.sh/checkpoint"}}}));
  const json::Document left = must(client().get(cluster::kAutoscalers.all()));
  for (const json::View item : left["items"].items()) {
    (void)client().send({.method = "DELETE",
                         .path = cluster::kAutoscalers.in(item["metadata"]["namespace"].text())});
  }
  must(client().send({.method = "DELETE", .path = cluster::kHpas.in(ns)}));
  for (const char* kind : {"deployments", "statefulsets", "daemonsets", "replicasets"}) {
    must(client().send({.method = "DELETE", .path = kube::Kind{"/apis/apps/v1", kind}.in(ns)}));
  }
  for (const char* kind : {"cronjobs", "jobs"})
    must(client().send({.method = "DELETE", .path = kube::Kind{"/apis/batch/v1", kind}.in(ns)}));
  must(client().send({.method = "DELETE", .path = kube::kPods.in(ns)}));
}

void ClusterTest::start_operator(std::vector<std::string> flags,
                                 std::map<std::string, std::string> variables) {
  flags.insert(flags.begin(), {"--sample-interval=100ms", "--kube-api-qps=500"});
  running = must(box().run_operator(flags, std::move(variables)));
  EVENTUALLY(fetch(running->probes_url + "/readyz") == "ok\n");
}

void ClusterTest::stop_operator(int signal) {
  running->process.signal(signal);
  EXPECT_EQ(running->process.wait(1min), signal == SIGTERM ? 0 : 128 + signal);
  running.reset();
}

std::string ClusterTest::kubectl(std::vector<std::string> arguments) const {
  arguments.push_back("--namespace=" + ns);
  return must(box().plane().kubectl(arguments));
}

void ClusterTest::deploy(const Workload& workload) const {
  const std::string labels = fmt::format("{{app: {}}}", workload.name);
  const std::string pod =
      fmt::format("{{containers: [{}], {}}}", workload.containers, workload.more);
  const bool bare = workload.kind == "Pod";
  const std::string spec =
      bare ? pod
           : fmt::format(
                 "{{replicas: {0}, selector: {{matchLabels: {1}}}, template: "
                 "{{metadata: {{labels: {1}, annotations: {{{4}}}}}, spec: {2}}}, {3}}}",
                 workload.replicas, labels, pod, workload.spec, workload.annotations);
  const std::string body =
      yaml(fmt::format("{{metadata: {{name: {}, labels: {}, ownerReferences: [{}]}}, spec: {}}}",
                       workload.name, labels, workload.owner, spec))
          .root()
          .dump();
  const std::string plural = lower_case(workload.kind) + 's';
  must(client().send({.method = "POST",
                      .path = kube::Kind{bare ? "/api/v1" : "/apis/apps/v1", plural}.in(ns),
                      .body = body}));
  EVENTUALLY(std::ssize(pods(workload.name)) >= workload.replicas);
}

void ClusterTest::create_autoscaler(const std::string& name, const std::string& spec) const {
  const std::string path = cluster::kAutoscalers.named(ns, name);
  const std::string content = yaml('{' + spec + '}').root().dump();
  kube::Call call{
      "POST",
      cluster::kAutoscalers.in(ns),
      {{"fieldValidation", "Strict"}},
      fmt::format(
          R"({{"apiVersion":"{}","kind":"NeuralAutoscaler","metadata":{{"name":"{}"}},"spec":{}}})",
          api::kApiVersion, name, content)};
  if (client().get(path)) {
    call = {"PATCH", path, call.parameters,
            fmt::format(R"([{{"op":"replace","path":"/spec","value":{}}}])", content),
            kube::kJsonPatch};
  }
  must(client().send(call));
}

void ClusterTest::autoscale(const std::string& more, const Workload& target) const {
  create_autoscaler(target.name, fmt::format("metrics: {{type: MetricsServer, metricsServer: "
                                             "{{targetRef: {{kind: {}, name: {}}}}}}}, {}",
                                             target.kind, target.name, more));
}

void ClusterTest::set_usage(Usage usage) const {
  set_usage([usage](const std::string& /*pod*/, const std::string& /*container*/, Instant /*at*/) {
    return usage;
  });
}

std::string ClusterTest::apply_foreign(const std::string& manifest, bool namespaced) const {
  return must(sandbox::apply_stand_in(box().plane(), manifest, ns, namespaced));
}

void ClusterTest::require(const std::string& resource, const std::string& expression,
                          const std::string& message) const {
  // It also refuses a ConfigMap of its own name, which shows when it has come into force.
  const std::string name = ns + (resource == "pods" ? "-create" : "-resize");
  apply(fmt::format(R"(
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: {0}}}
spec:
  matchConstraints:
    namespaceSelector: {{matchLabels: {{kubernetes.io/metadata.name: {1}}}}}
    resourceRules:
      - {{apiGroups: [""], apiVersions: [v1], operations: [{2}], resources: [{3}]}}
      - {{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [{0}]}}
  validations: [{{expression: {4}, message: {5}}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: {0}}}
spec: {{policyName: {0}, validationActions: [Deny]}})",
                    name, ns, resource == "pods" ? "CREATE" : "UPDATE", resource,
                    string_literal("request.kind.kind == 'Pod' && (" + expression + ')'), message));
  EVENTUALLY(!client().send({"POST",
                             kConfigMaps.in(ns),
                             {{"dryRun", "All"}},
                             fmt::format(R"({{"metadata":{{"name":"{}"}}}})", name)}));
}

void ClusterTest::resize_by_hand(const std::string& pod, const std::string& resources) const {
  kubectl({"patch", "pod", pod, "--subresource=resize", "-p",
           "spec: {containers: [{name: app, resources: {" + resources + "}}]}"});
}

bool ClusterTest::all_request(model::Amount cpu, size_t count, const std::string& app) const {
  const std::vector<model::Pod> all = pods(app);
  return all.size() == count && std::ranges::all_of(all, [&](const model::Pod& pod) {
           return pod.containers[0].spec.cpu.request == cpu;
         });
}

void ClusterTest::overstate_node(const std::string& name) const {
  kubectl({"patch", "node", name, "--subresource=status", "-p",
           R"({"status":{"allocatable":{"cpu":"64"}}})"});
}

std::vector<model::Pod> ClusterTest::pods(const std::string& app) const {
  const json::Document list = must(
      client().send({.path = kube::kPods.in(ns), .parameters = {{"labelSelector", "app=" + app}}}));
  std::vector<model::Pod> found;
  for (const json::View item : list["items"].items()) {
    if (model::Pod pod = api::decode_pod(item); pod.running) found.push_back(std::move(pod));
  }
  return found;
}

model::Sizes ClusterTest::in_force(const std::string& app, const std::string& name) const {
  const model::Pod pod = pods(app).at(0);
  return find_container(pod.containers, name)->in_force.value_or(model::Sizes{});
}

api::Status ClusterTest::status(const std::string& name) const {
  return api::decode_autoscaler(must(client().get(cluster::kAutoscalers.named(ns, name))).root())
      .status.unpack();
}

model::PerResource<api::Recommendation> ClusterTest::figures() const {
  const std::vector<api::ContainerStatus> all = status().containers;
  if (all.empty()) return {};
  return {all[0].cpu.value_or(api::Recommendation()),
          all[0].memory.value_or(api::Recommendation())};
}

api::Condition ClusterTest::condition(const std::string& type, const std::string& name) const {
  const std::vector<api::Condition> conditions = status(name).conditions;
  const auto found = std::ranges::find(conditions, type, &api::Condition::type);
  return found == conditions.end() ? api::Condition{} : *found;
}

std::string ClusterTest::events() const {
  const json::Document list = must(client().get(kube::Kind{"/api/v1", "events"}.in(ns)));
  std::string lines;
  for (const json::View event : list["items"].items()) {
    lines += fmt::format("{} {} {}\n", event["type"].text(), event["reason"].text(),
                         event["message"].text());
  }
  return lines;
}

std::string ClusterTest::fetch(const std::string& url) {
  return http::Client().send({.url = url, .proxy = ""}).value_or(http::Response{}).body;
}

double ClusterTest::metric(const sandbox::Operator& of, const std::string& prefix) {
  const std::string text = fetch(of.metrics_url + "/metrics");
  // No comparison holds, so an operator that has died does not pass for one that did nothing.
  if (text.empty()) return std::numeric_limits<double>::quiet_NaN();
  // Or a check that a counter is still 0 would go on passing after it was renamed.
  const std::string name = "neural_autoscaler_" + prefix.substr(0, prefix.find('{'));
  EXPECT_TRUE(text.contains(name + ' ') || text.contains(name + '{'))
      << "there is no metric " << name;
  double sum = 0;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("neural_autoscaler_" + prefix))
      sum += *parse_double(split(line, ' ').back());
  }
  return sum;
}

void ClusterTest::pass_ticks(int count) const {
  const double before = metric(R"(ticks_total{outcome="finished"})");
  EVENTUALLY(metric(R"(ticks_total{outcome="finished"})") >= before + count);
}

}  // namespace na::test
