#include <algorithm>

#include <fmt/ranges.h>

#include "admin/doctor.h"
#include "admin/pauses.h"
#include "api/core/objects.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "controllers/webhook/registration.h"
#include "kube/informer.h"
#include "sources/metrics_server.h"

namespace na::admin {
namespace {

using enum Check::Outcome;

constexpr std::string_view kUpgrade = "run `helm upgrade` with the chart of this version";

struct Right {
  std::string_view verb;
  std::string_view group;
  std::string_view resource;  ///< With any subresource after a slash.
};

constexpr std::array<Right, 5> kReading{{{"list", "", "pods"},
                                         {"list", "apps", "deployments"},
                                         {"list", "apps", "statefulsets"},
                                         {"list", "apps", "daemonsets"},
                                         {"list", "apps", "replicasets"}}};

constexpr std::array<Right, 14> kOperating{
    {{"watch", "", "pods"},
     {"watch", "", "nodes"},
     {"watch", "", "limitranges"},
     {"watch", "", "resourcequotas"},
     {"watch", "apps", "deployments"},
     {"watch", "batch", "jobs"},
     {"watch", "batch", "cronjobs"},
     {"watch", "autoscaling", "horizontalpodautoscalers"},
     {"watch", "autoscaling.k8s.io", "verticalpodautoscalers"},
     {"watch", api::kGroup, "neuralautoscalers"},
     {"watch", api::kGroup, "neuralautoscalerpauses"},
     {"patch", api::kGroup, "neuralautoscalers/status"},
     {"list", "metrics.k8s.io", "pods"},
     {"create", "", "events"}}};

/// The chart's Deployment.
struct Installation {
  std::string ns;
  std::string name;
  std::string account;
  bool has_webhook = false;
  std::int64_t available = 0;
};

class ClusterDoctor {
 public:
  ClusterDoctor(kube::Client& kube, model::ResizeSupport support, const std::string& ns)
      : kube_(kube), support_(support), ns_(ns), installation_(find_installation()) {}

  Checks run() {
    Checks checks{resizing(),    own_rights(), definitions(), operator_health(), operator_rights(),
                  metrics_api(), webhook(),    new_pods(),    pauses()};
    if (!original_.empty()) checks.push_back(original_operator());
    return checks;
  }

 private:
  Result<std::optional<Installation>> find_installation() {
    std::optional<Installation> found;
    const kube::Call call{
        .path = cluster::api_kind(model::kDeployment).all(),
        .parameters = {{"labelSelector", "app.kubernetes.io/name=neural-autoscaler"}}};
    NA_TRY(kube::list_each(kube_, call, [&](json::View object) {
      const json::View pod = object["spec"]["template"]["spec"];
      // The original project's chart has the same label.
      if (pod["containers"].dump().contains(R"("command":["/manager"])")) {
        if (object["spec"]["replicas"].integer() != 0)
          original_ =
              object["metadata"]["namespace"].string() + '/' + object["metadata"]["name"].string();
        return;
      }
      found = {object["metadata"]["namespace"].string(), object["metadata"]["name"].string(),
               pod["serviceAccountName"].string(), pod["containers"].dump().contains("--webhook-"),
               object["status"]["availableReplicas"].integer().value_or(0)};
    }));
    return found;
  }

  bool installed() const { return installation_ && installation_->has_value(); }

  Check resizing() {
    constexpr const char* kName = "Resize support";
    const auto pods =
        kube_.send({.path = kube::kPods.in(ns_),
                    .parameters = {{"limit", "50"}, {"fieldSelector", "status.phase=Running"}}});
    std::vector<std::string> mute_nodes;
    for (const json::View item : pods ? (*pods)["items"].items() : std::vector<json::View>()) {
      const model::Pod pod = api::decode_pod(item);
      const auto reports = [](const model::Container& one) { return one.in_force || !one.running; };
      if (qos_of(pod.containers) != model::Qos::kBestEffort &&
          !std::ranges::all_of(pod.containers, reports))
        mute_nodes.push_back(pod.node);
    }
    if (!mute_nodes.empty()) {
      return {
          kName, kFailed,
          fmt::format("the kubelet of {} does not report container resources", mute_nodes.front()),
          "upgrade nodes to 1.33, turn on the InPlacePodVerticalScaling gate, or use "
          "resize.strategy: Rollout"};
    }
    if (support_.lower_memory_limit) return {kName, kOk, "pods can be resized in place"};
    return {kName, kWarning,
            support_.sidecars ? "memory limits cannot be lowered in place"
                              : "resizing needs the InPlacePodVerticalScaling gate, and leaves out "
                                "native sidecars and lower memory limits",
            "upgrade to Kubernetes 1.34"};
  }

  /// Those that are denied. An empty `account` is the caller.
  Result<std::vector<std::string>> denied(std::span<const Right> rights, const std::string& ns,
                                          const std::string& account) {
    std::vector<std::string> missing;
    for (const auto& [verb, group, resource] : rights) {
      const std::vector<std::string_view> parts = split(resource, '/');
      const std::string body = fmt::format(
          R"({{"spec":{{{}"resourceAttributes":{{"namespace":"{}","verb":"{}","group":"{}","resource":"{}","subresource":"{}"}}}}}})",
          account.empty() ? "" : fmt::format(R"("user":{},)", string_literal(account)), ns, verb,
          group, parts.front(), parts.size() > 1 ? parts.back() : "");
      const json::Document review = NA_TRY(
          kube_.send({.method = "POST",
                      .path = fmt::format("/apis/authorization.k8s.io/v1/{}subjectaccessreviews",
                                          account.empty() ? "self" : ""),
                      .body = body}));
      if (review["status"]["allowed"].boolean() != true)
        missing.push_back(fmt::format("{} {}", verb, resource));
    }
    return missing;
  }

  Check own_rights() {
    constexpr const char* kName = "Your RBAC";
    const auto missing = denied(kReading, ns_, "");
    if (!missing) return {kName, kSkipped, missing.error().message};
    if (missing->empty()) return {kName, kOk, "you may read what scan and explain need"};
    return {kName, kFailed, fmt::format("you may not {}", fmt::join(*missing, ", ")),
            "name a namespace that you may read with -n, or ask for the `view` role"};
  }

  Check definitions() {
    constexpr const char* kName = "CRDs";
    const auto served = kube_.get(std::string(cluster::kAutoscalers.group_path));
    const std::string listed = served ? (*served)["resources"].dump() : "";
    std::vector<std::string_view> missing;
    for (const std::string_view plural :
         {"neuralautoscalers", "neuralautoscalerpolicies", "neuralautoscalerpauses",
          "neuralautoscalernamespacepauses", "gatedpodgroups"}) {
      if (!listed.contains(string_literal(plural))) missing.push_back(plural);
    }
    if (missing.empty()) return {kName, kOk, "all are installed"};
    if (!served && !installed()) return {kName, kSkipped, "none is installed, and scan needs none"};
    return {kName, kFailed, fmt::format("missing: {}", fmt::join(missing, ", ")),
            "run `kubectl apply --server-side -f charts/neural-autoscaler/crds`"};
  }

  Check operator_health() const {
    constexpr const char* kName = "Operator";
    if (!installation_) return {kName, kSkipped, "you may not list Deployments in all namespaces"};
    if (!installed()) return {kName, kSkipped, "the chart is not installed, and scan needs none"};
    const Installation& one = **installation_;
    if (one.available > 0) {
      return {kName, kOk,
              fmt::format("{} available in {}", counted(one.available, "replica"), one.ns)};
    }
    return {kName, kFailed, "no replica is available",
            fmt::format("see `kubectl -n {0} describe pods` and `kubectl -n {0} logs deploy/{1}`",
                        one.ns, one.name)};
  }

  Check original_operator() const {
    return {"Original operator", installed() ? kFailed : kWarning,
            fmt::format("pluralsh/neural-autoscaler runs as {}, and acts on the same autoscalers",
                        original_),
            "upgrade its release to this chart or uninstall it, as docs/migrating.md describes"};
  }

  Check operator_rights() {
    constexpr const char* kName = "Operator's RBAC";
    if (!installed()) return {kName, kSkipped, "no operator was found"};
    std::vector<Right> rights(kOperating.begin(), kOperating.end());
    rights.append_range(kReading);
    rights.emplace_back("patch", "", support_.subresource ? "pods/resize" : "pods");
    const Installation& one = **installation_;
    const auto missing =
        denied(rights, "", fmt::format("system:serviceaccount:{}:{}", one.ns, one.account));
    if (!missing) return {kName, kSkipped, "you may not create SubjectAccessReviews"};
    if (missing->empty()) return {kName, kOk, "it may read the cluster and resize pods"};
    return {kName, kFailed, fmt::format("it may not {}", fmt::join(*missing, ", ")),
            std::string(kUpgrade)};
  }

  Check metrics_api() {
    constexpr const char* kName = "Metrics API";
    const std::string ns = ns_.empty() ? "kube-system" : ns_;
    const auto list = kube_.get(sources::kPodMetricsVersions.front().in(ns));
    if (list || kube_.get(sources::kPodMetricsVersions.back().in(ns)))
      return {kName, kOk, "it lists pods' usage"};
    if (list.error().status == kube::kForbidden) return {kName, kSkipped, "you may not read it"};
    if (list.error().status == kube::kNotFound) {
      return {kName, kWarning, "the cluster has none",
              "install metrics-server, or use `type: Prometheus` in every autoscaler"};
    }
    return {kName, kFailed, list.error().message,
            "see `kubectl describe apiservice v1beta1.metrics.k8s.io` and metrics-server's logs"};
  }

  Check webhook() {
    constexpr const char* kName = "Webhook";
    const auto registered = kube_.get(std::string(controllers::kRegistrationPath));
    if (!registered && registered.error().status != kube::kNotFound)
      return {kName, kSkipped, "you may not read its registration"};
    if (!registered || (*registered)["webhooks"].items().empty()) {
      if (!installed()) return {kName, kSkipped, "no operator was found"};
      if ((*installation_)->has_webhook) {
        return {kName, kFailed, "it is not registered, so new pods start at their template's size",
                "look for \"cannot register the webhook\" in the operator's logs"};
      }
      return {kName, kWarning, "it is off, so new pods start at their template's size",
              "set the chart's webhook.enabled"};
    }
    const auto reply = kube_.send(controllers::probe_call(ns_.empty() ? "default" : ns_));
    if (!reply) return {kName, kSkipped, "you may not send the dry-run Event that probes it"};
    if (controllers::probe_was_answered(reply->root()))
      return {kName, kOk, "the API server reaches it"};
    return {
        kName, kFailed, "the API server does not reach it",
        "check that the operator runs, and that no firewall or NetworkPolicy blocks its port 9443"};
  }

  Check new_pods() {
    constexpr const char* kName = "New pods";
    std::vector<std::string> refused;
    const Result<> listed =
        kube::list_each(kube_, {.path = cluster::kAutoscalers.in(ns_)}, [&](json::View object) {
          const api::Autoscaler one = api::decode_autoscaler(object);
          if (const auto withdrawal = one.status.unpack().stored.withdrawal)
            refused.push_back(
                fmt::format("{}: {}", printable(one.workload), printable(withdrawal->message)));
        });
    if (!listed) return {kName, kSkipped, "autoscalers cannot be listed"};
    if (refused.empty()) return {kName, kOk, "none has been refused for its size"};
    return {kName, kWarning,
            fmt::format("those of {} could not start with our sizes, such as {}",
                        counted(refused.size(), "workload"), refused.front()),
            "set the autoscaler's min and max to what the cluster allows"};
  }

  Check pauses() {
    constexpr const char* kName = "Pauses";
    const auto all = list_pauses(kube_);
    if (!all) return {kName, kSkipped, "they cannot be listed"};
    if (all->empty()) return {kName, kOk, "none is in force"};
    return {kName, kWarning,
            fmt::format("{} in force, such as for {}", all->size(), all->front().spec.scope()),
            "run `neural-autoscaler resume` when you are ready"};
  }

  kube::Client& kube_;
  model::ResizeSupport support_;
  const std::string& ns_;
  std::string original_;  ///< Its Deployment. Set while installation_ is initialised.
  Result<std::optional<Installation>> installation_;
};

}  // namespace

Checks check_cluster(kube::Client& kube, model::ResizeSupport support, const std::string& ns) {
  return ClusterDoctor(kube, support, ns).run();
}

}  // namespace na::admin
