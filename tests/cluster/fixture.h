#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "api/crd/status.h"
#include "sandbox/sandbox.h"
#include "support/printers.h"
#include "support/results.h"

/// Waits for a condition, and ends the test if it never comes.
#define EVENTUALLY(...) \
  ASSERT_TRUE(::na::test::comes_true([&] { return (__VA_ARGS__); })) << "never: " #__VA_ARGS__

namespace na::test {

using model::kGi;
using model::kMi;
using model::Size;
using sandbox::Usage;

inline constexpr kube::Kind kConfigMaps{"/api/v1", "configmaps"};

/// An item that a list does not have yet counts as false.
bool comes_true(const std::function<bool()>& condition);

constexpr double mebibytes(double count) { return count * kMi; }

/// A container, in flow YAML.
std::string container(std::string_view name, std::string_view resources,
                      std::string_view more = "");

struct Workload {
  std::string kind = "Deployment";
  std::string name = "api";
  int replicas = 1;
  std::string containers = container("app", "requests: {cpu: 100m, memory: 128Mi}");
  std::string more;  ///< Further entries of the pod's spec.
  std::string spec;  ///< Further entries of the workload's spec.
  std::string
      annotations;    ///< Of its pods. sandbox/kubelet.h lists those that the kubelet acts on.
  std::string owner;  ///< An owner reference.
};

/// Each test has a namespace and an operator of its own, on a cluster that the process shares.
/// The operator holds only the rights of the chart's ServiceAccount.
class ClusterTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static sandbox::Sandbox& box();

  /// Whether the tests run in a network namespace of their own.
  static bool isolated();

  /// Runs a command of the real binary, as the administrator unless it is given another kubeconfig.
  static Finished na(const std::vector<std::string>& arguments);

  static kube::Client& client() { return box().plane().client(); }
  static std::string new_namespace();

  /// Ticks ten times a second.
  void start_operator(std::vector<std::string> flags = {},
                      std::map<std::string, std::string> variables = {});
  /// By this signal; returns once it has gone.
  void stop_operator(int signal = SIGTERM);
  double resizes() const { return metric(R"(resizes_total{outcome="applied"})"); }
  std::string kubectl(std::vector<std::string> arguments) const;
  void apply(const std::string& manifests) const { must(box().plane().apply(manifests, ns)); }
  /// Returns once its pods run.
  void deploy(const Workload& workload = {}) const;
  /// An autoscaler named after its target, on metrics-server. `more` is flow YAML for its spec.
  void autoscale(const std::string& more = "resize: {}", const Workload& target = {}) const;
  void create_autoscaler(const std::string& name, const std::string& spec) const;
  void set_usage(Usage usage) const;
  void set_usage(sandbox::Demand demand) const { box().nodes().set_demand(ns, std::move(demand)); }

  /// See sandbox::apply_stand_in.
  std::string apply_foreign(const std::string& manifest, bool namespaced = true) const;
  /// A ValidatingAdmissionPolicy on this namespace's `pods` (at creation) or `pods/resize`. Returns
  /// once the API server enforces it.
  void require(const std::string& resource, const std::string& expression,
               const std::string& message) const;
  /// As someone other than the operator. `resources` is flow YAML.
  void resize_by_hand(const std::string& pod, const std::string& resources) const;
  /// Whether there are `count` running pods, each of whose first container has this CPU request.
  bool all_request(model::Amount cpu, size_t count, const std::string& app = "api") const;
  /// Makes a node claim far more room than its kubelet will grant.
  void overstate_node(const std::string& name) const;

  /// The running pods with this `app` label, in order of name.
  std::vector<model::Pod> pods(const std::string& app = "api") const;
  /// What the kubelet has applied to a container of the first pod.
  model::Sizes in_force(const std::string& app = "api", const std::string& name = "app") const;
  api::Status status(const std::string& name = "api") const;
  /// Of the first container in the status; empty where it has none yet.
  model::PerResource<api::Recommendation> figures() const;
  api::Condition condition(const std::string& type, const std::string& name = "api") const;
  /// One line for each Event: its type, reason and message.
  std::string events() const;

  static std::string fetch(const std::string& url);
  /// The sum of the operator's series that begin with `prefix`, after `neural_autoscaler_`.
  static double metric(const sandbox::Operator& of, const std::string& prefix);
  double metric(const std::string& prefix) const { return metric(*running, prefix); }
  /// Gives the operator chances to do what a test then shows that it did not.
  void pass_ticks(int count = 10) const;

  std::string ns;
  std::optional<sandbox::Operator> running;
};

}  // namespace na::test
