#include "scan/inventory.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "base/text.h"
#include "cluster/other_workloads.h"
#include "cluster/owners.h"
#include "cluster/target_finder.h"
#include "scan/managed.h"

namespace na::scan {
namespace {

using model::WorkloadKind;

class WorkloadLister {
 public:
  WorkloadLister(kube::Client& client, const Filter& filter, const cluster::Cluster& cluster,
                 const std::set<std::string>& unread)
      : client_(client), filter_(filter), cluster_(cluster), unread_(unread), finder_(cluster) {}

  Result<Inventory> run() {
    read_namespaces();
    for (const model::KindTraits* kind : model::kKnownKinds) {
      if (!kind->top_level || kind == &model::kJob || unread_.contains(std::string(kind->plural)))
        continue;
      NA_TRY(list(*kind, [&](json::View object) {
        const json::View metadata = object["metadata"];
        add_workload(metadata["namespace"].string(), {*kind, metadata["name"].string()},
                     api::decode_policy_metadata(object));
      }));
    }
    NA_TRY(list(model::kPod, [&](json::View pod) { note_if_stray(pod); }));
    add_other_workloads();
    skip_strays();
    for (const auto& autoscaler : cluster_.autoscalers->all()) {
      inventory_.autoscalers.emplace(autoscaler->workload, autoscaler);
      if (autoscaler->policy_uid.empty()) inventory_.autoscaled.insert(autoscaler->workload);
    }
    if (const auto& with_vpa = inventory_.with_vpa; !with_vpa.empty()) {
      inventory_.notes.push_back(
          fmt::format("A VPA changes the pods of {}, such as {}; the operator leaves them alone "
                      "until it is Off",
                      counted(with_vpa.size(), "workload"), *with_vpa.begin()));
    }
    return std::move(inventory_);
  }

 private:
  /// Whoever may read only some namespaces may not list them, but can usually get those.
  void read_namespaces() {
    const kube::Kind kind{"/api/v1", "namespaces"};
    const auto note = [&](json::View ns) {
      namespaces_[ns["metadata"]["name"].string()] = api::decode_policy_metadata(ns);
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

  std::optional<std::string> why_skipped(const std::string& ns, bool opted_out) const {
    if (const auto own = namespaces_.find(ns); own != namespaces_.end() && own->second.opted_out)
      return fmt::format("its namespace has the annotation {}", api::kOptOutAnnotation);
    if (opted_out) return fmt::format("it has the annotation {}", api::kOptOutAnnotation);
    if (filter_.namespaces.empty() && std::ranges::contains(model::kSystemNamespaces, ns))
      return "it is in a system namespace; name that with -n to scan it";
    return std::nullopt;
  }

  std::string team_of(const std::string& ns, const model::LabelSet& labels) {
    return std::string(labels.find(filter_.team_label)
                           .or_else([&] { return namespaces_[ns].labels.find(filter_.team_label); })
                           .value_or(""));
  }

  void add_workload(const std::string& ns, const model::WorkloadName& name,
                    const model::PolicyMetadata& metadata) {
    auto target = finder_.find(ns, name);
    const std::string team = team_of(ns, metadata.labels);
    const std::optional<std::string> reason =
        target ? why_skipped(ns, metadata.opted_out) : target.error().message;
    if (reason) {
      inventory_.skipped.emplace_back(ns, format(name), *reason,
                                      target ? requested_by(*target) : report::Requested(), team);
      return;
    }
    if (!team.empty()) inventory_.teams[target->key()] = team;
    if (finder_.vertical_scaler_of(*target)) inventory_.with_vpa.insert(target->key());
    inventory_.targets.push_back(std::move(*target));
  }

  void note_if_stray(json::View pod) {
    if (pod["status"]["phase"].text() != "Running") return;
    const std::string ns = pod["metadata"]["namespace"].string();
    const std::vector<cluster::Owner> owners = cluster::owners_of_pod(cluster_, ns, pod);
    const auto is_scanned = [&](const cluster::Owner& one) {
      const model::KindTraits& kind = one.name.kind.traits();
      if (unread_.contains(std::string(kind.plural))) return false;
      // One that has just been deleted is no stray either.
      return (kind.top_level && one.name.kind != model::kJob) ||
             (kind.has_template && !one.workload);
    };
    if (std::ranges::any_of(owners, is_scanned)) return;
    const json::View owner = api::controller_of(pod["metadata"]);
    strays_[ns][pod["metadata"]["uid"].string()] = {
        owner ? api::kind_and_name(owner) : "Pod/" + pod["metadata"]["name"].string(),
        requested_by(api::decode_pod(pod))};
  }

  /// Only those of which some stray is a pod, since that is how `--selector` applies to them.
  void add_other_workloads() {
    for (auto& [ns, strays] : strays_) {
      for (const auto& [name, metadata, overlaps] :
           other_workloads(cluster_, ns, filter_.group_by)) {
        const model::Target target = finder_.outline(ns, name).value();
        // A pod belongs to one autoscaler.
        const auto is_taken = [&](const auto& pod) {
          return pod->running && !strays.contains(pod->uid);
        };
        if (overlaps || std::ranges::any_of(target.pods, is_taken)) continue;
        size_t found = 0;
        for (const auto& pod : target.pods) found += strays.erase(pod->uid);
        if (found > 0) add_workload(ns, name, metadata);
      }
    }
  }

  /// They are listed once for each owner, so that nothing goes unmentioned.
  void skip_strays() {
    for (const auto& [ns, strays] : strays_) {
      std::map<std::string, report::Requested> by_owner;
      for (const auto& [uid, stray] : strays) {
        for (const model::Resource resource : model::kResources)
          by_owner[stray.owner][resource] += stray.requested[resource];
      }
      for (const auto& [owner, requested] : by_owner) {
        inventory_.skipped.emplace_back(
            ns, owner,
            why_skipped(ns, false).value_or(
                "it has no lasting owner; name a label of such pods with --group-by"),
            requested, team_of(ns, {}));
      }
    }
  }

  struct Stray {
    std::string owner;
    report::Requested requested;
  };

  kube::Client& client_;
  const Filter& filter_;
  const cluster::Cluster& cluster_;
  const std::set<std::string>& unread_;
  cluster::TargetFinder finder_;
  Inventory inventory_;
  /// Running pods of no Deployment, StatefulSet, DaemonSet or CronJob, by namespace and UID.
  std::map<std::string, std::map<std::string, Stray>> strays_;
  std::map<std::string, model::PolicyMetadata> namespaces_;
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
  Inventory inventory = NA_TRY(WorkloadLister(client, filter, cluster, unread).run());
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
