#include "scan/inventory.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "base/text.h"
#include "cluster/owners.h"
#include "cluster/target_finder.h"

namespace na::scan {
namespace {

using model::WorkloadKind;

class WorkloadLister {
 public:
  WorkloadLister(kube::Client& client, const Filter& filter, const cluster::Cluster& cluster)
      : client_(client), filter_(filter), cluster_(cluster), finder_(cluster) {}

  Result<Inventory> run() {
    read_opt_outs();
    for (const model::KindTraits* kind : model::kKnownKinds) {
      if (kind->top_level)
        NA_TRY(list(*kind, [&](json::View object) { add_workload(*kind, object); }));
    }
    NA_TRY(list(model::kPod, [&](json::View pod) { note_if_stray(pod); }));
    for (const auto& autoscaler : cluster_.autoscalers->all()) {
      if (autoscaler->policy_uid.empty()) inventory_.autoscaled.insert(autoscaler->workload);
    }
    if (!with_vpa_.empty()) {
      inventory_.notes.push_back(
          fmt::format("A VPA changes the pods of {}, such as {}; the operator leaves them alone "
                      "until it is Off",
                      counted(with_vpa_.size(), "workload"), with_vpa_.front()));
    }
    return std::move(inventory_);
  }

 private:
  /// Whoever may read only some namespaces may not list them, but can usually get those.
  void read_opt_outs() {
    const kube::Kind kind{"/api/v1", "namespaces"};
    const auto note = [&](json::View ns) {
      if (api::decode_policy_metadata(ns).opted_out)
        opted_out_.insert(ns["metadata"]["name"].string());
    };
    if (kube::list_each(client_, {.path = kind.all()}, note)) return;
    for (const std::string& name : filter_.namespaces) {
      if (const auto ns = client_.get(kind.named("", name))) note(ns->root());
    }
  }

  Result<> list(const WorkloadKind& kind, const std::function<void(json::View)>& each) {
    std::vector<std::string> places = filter_.namespaces;
    if (places.empty()) places.emplace_back();
    for (const std::string& ns : places) {
      const Result<> listed = kube::list_each(client_,
                                              {.path = cluster::api_kind(kind).in(ns),
                                               .parameters = {{"labelSelector", filter_.selector}}},
                                              each);
      NA_TRY(listed || listed.error().status != 400 ? listed : within("--selector", listed));
    }
    return {};
  }

  void add_workload(const WorkloadKind& kind, json::View object) {
    const std::string ns = object["metadata"]["namespace"].string();
    const std::string name = object["metadata"]["name"].string();
    auto target = finder_.find(ns, {.kind = kind, .name = name});
    if (filter_.namespaces.empty() && std::ranges::contains(model::kSystemNamespaces, ns))
      target = fail("it is in a system namespace; name that with -n to scan it");
    if (api::decode_policy_metadata(object).opted_out)
      target = fail("it has the annotation {}", api::kOptOutAnnotation);
    if (opted_out_.contains(ns))
      target = fail("its namespace has the annotation {}", api::kOptOutAnnotation);
    if (!target) {
      inventory_.skipped.emplace_back(ns, format(model::WorkloadName{kind, name}),
                                      target.error().message);
      return;
    }
    if (finder_.vertical_scaler_of(*target)) with_vpa_.push_back(target->key());
    inventory_.targets.push_back(std::move(*target));
  }

  /// Running pods of anything else are listed once for each owner, so that nothing goes
  /// unmentioned.
  void note_if_stray(json::View pod) {
    if (pod["status"]["phase"].text() != "Running") return;
    const std::string ns = pod["metadata"]["namespace"].string();
    const json::View owner = api::controller_of(pod["metadata"]);
    const std::vector<cluster::Owner> owners = cluster::owners_of_pod(cluster_, ns, pod);
    const auto is_scanned = [](const cluster::Owner& one) {
      // One that has just been deleted is no stray either.
      return one.name.kind.traits().top_level || (one.name.kind.is_known() && !one.workload);
    };
    if (std::ranges::any_of(owners, is_scanned)) return;
    const std::string name = owner
                                 ? fmt::format("{}/{}", owner["kind"].text(), owner["name"].text())
                                 : "Pod/" + pod["metadata"]["name"].string();
    if (!strays_.emplace(ns, name).second) return;
    inventory_.skipped.emplace_back(ns, name,
                                    "only Deployments, StatefulSets and DaemonSets are scanned");
  }

  kube::Client& client_;
  const Filter& filter_;
  const cluster::Cluster& cluster_;
  cluster::TargetFinder finder_;
  Inventory inventory_;
  std::set<std::pair<std::string, std::string>> strays_;
  std::vector<std::string> with_vpa_;
  std::set<std::string> opted_out_;  ///< Namespaces.
};

}  // namespace

Result<model::ResizeSupport> read_resize_support(kube::Client& client) {
  const auto version = client.get("/version");
  const auto resources = version ? client.get("/api/v1") : std::unexpected(version.error());
  if (resources) return api::decode_resize_support(version->root(), resources->root());
  return fail(
      "cannot reach the cluster: {}; check that `kubectl version` works, or choose another with "
      "--context or --kubeconfig",
      resources.error().message);
}

Result<std::set<std::string>> load_cluster(cluster::Cluster& cluster, kube::Client& client,
                                           const std::vector<std::string>& namespaces) {
  auto unread = cluster.load(client, namespaces);
  if (unread || unread.error().status != kube::kForbidden) return unread;
  return fail("{}; name the namespaces that you may read with -n, or ask for the `view` role",
              unread.error().message);
}

Result<Inventory> take_inventory(kube::Client& client, const Filter& filter) {
  cluster::Cluster cluster;
  std::set<std::string> unread = NA_TRY(load_cluster(cluster, client, filter.namespaces));
  Inventory inventory = NA_TRY(WorkloadLister(client, filter, cluster).run());
  std::erase_if(unread, [](const std::string& kind) {
    return kind.starts_with("neural") || kind == "nodes";
  });
  if (!unread.empty()) {
    inventory.notes.push_back(fmt::format("You may not list {}, so they are left out of account",
                                          fmt::join(unread, ", ")));
  }
  return inventory;
}

}  // namespace na::scan
