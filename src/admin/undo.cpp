#include "admin/undo.h"

#include <algorithm>

#include "api/core/admission.h"
#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/text.h"
#include "cluster/api_discovery.h"
#include "cluster/owners.h"
#include "scan/inventory.h"
#include "sources/metrics_server.h"

namespace na::admin {
namespace {

using model::Resource;
using model::WorkloadName;
using Changes = std::vector<sizing::Restoration::Change>;

struct Candidate {
  std::string ns;
  model::Pod pod;
  std::vector<sizing::Original> originals;
  Changes unknown;  ///< Containers that we have sized, with no record of what they had.
};

class Undoer {
 public:
  Undoer(kube::Client& client, const UndoOptions& options) : client_(client), options_(options) {}

  Result<std::vector<Candidate>> survey() {
    const std::string& ns = options_.scope.ns;
    rules_ = {NA_TRY(scan::read_resize_support(client_)), options_.never_lower};
    NA_TRY(scan::load_cluster(cluster_, client_, {ns}));
    if (const auto named = model::parse_workload_name(options_.scope.workload);
        named && !named->kind.is_known())
      load_custom_owners(cluster_, client_, ns);
    for (const auto& one : cluster_.autoscalers->all()) autoscalers_.emplace(one->workload, one);
    usage_ = sources::PodMetrics::fetch(client_, ns, {}).value_or(sources::PodMetrics());
    read_at_ = wall_clock();
    std::vector<Candidate> candidates;
    NA_TRY(kube::list_each(client_, {.path = kube::kPods.in(ns)}, [&](json::View pod) {
      if (auto candidate = consider(pod)) candidates.push_back(std::move(*candidate));
    }));
    return candidates;
  }

  /// A pod that has changed since it was read is read again.
  Changes restore(Candidate candidate) {
    constexpr int kAttempts = 5;
    const std::string path = kube::kPods.named(candidate.ns, candidate.pod.name);
    sizing::RestoreRules rules = rules_;
    if (const auto node = cluster_.nodes->find("", candidate.pod.node))
      rules.support = rules.support.on(*node);

    for (int attempt = 1;; ++attempt) {
      sizing::Restoration wanted = sizing::restore(candidate.pod, candidate.originals, rules);
      wanted.changes.append_range(candidate.unknown);
      if (wanted.containers == candidate.pod.containers) return std::move(wanted.changes);
      kube::Call call{"PATCH",
                      path + (rules_.support.subresource ? "/resize" : ""),
                      {},
                      api::resize_patch(candidate.pod, wanted.containers),
                      kube::kStrategicPatch};
      const auto patched =
          options_.dry_run ? Result<>() : client_.send(call).transform([](auto&&) {});
      if (patched) return std::move(wanted.changes);

      const auto again = client_.get(path);
      if (patched.error().status == kube::kNotFound ||
          (again && (*again)["metadata"]["uid"].text() != candidate.pod.uid))
        return {};
      if (!again || patched.error().status != kube::kConflict || attempt == kAttempts)
        return {{.shortfall = patched.error().message}};
      candidate.pod = api::decode_pod(again->root());
    }
  }

 private:
  std::optional<Candidate> consider(json::View object) {
    Candidate candidate{object["metadata"]["namespace"].string(), api::decode_pod(object)};
    const std::string& ns = candidate.ns;
    const model::Pod& pod = candidate.pod;
    const std::vector<cluster::Owner> owners = cluster::owners_of_pod(cluster_, ns, object);
    std::vector<WorkloadName> lineage{{model::kPod, pod.name}};
    lineage.append_range(names_of(owners));
    const model::LabelSet labels = api::decode_labels(object["metadata"]);
    if (pod.finished || pod.deleting || !options_.scope.covers(ns, lineage, labels))
      return std::nullopt;
    for (const auto& one : cluster_.autoscalers->in(ns)) {
      if (one->spec && one->selects(ns, labels)) lineage.push_back(*one->spec->target);
    }

    const auto record =
        json::Document::parse(object["metadata"]["annotations"][api::kOriginalAnnotation].text());
    const auto recorded = [&](const model::Container& one) {
      return record ? (*record)[one.name] : json::View();
    };
    const auto is_ours = [&](const model::Container& one) {
      return recorded(one) || one.resized_by_us.cpu || one.resized_by_us.memory;
    };
    if (std::ranges::none_of(pod.containers, is_ours)) return std::nullopt;

    std::vector<model::Container> written =
        !owners.empty() && owners.front().workload
            ? template_of(object, owners.front().name, *owners.front().workload)
            : last_applied(object);
    apply_defaults(cluster_.limit_ranges(ns), written);
    for (const model::Container& container : pod.containers) {
      sizing::Original& original = candidate.originals.emplace_back();
      if (!is_ours(container)) continue;
      original.oom_floor = oom_floor_of(ns, lineage, container.name);
      if (container.original) {
        original.sizes = container.original;
      } else if (const model::Container* own = find_container(written, container.name)) {
        original.sizes = own->spec;
      } else {
        candidate.unknown.push_back(
            {.shortfall =
                 fmt::format("container {} has no template to go back to", container.name)});
      }
    }
    add_usage(candidate);
    return candidate;
  }

  /// A StatefulSet's or DaemonSet's pod may be of an earlier template than the present one.
  std::vector<model::Container> template_of(json::View pod, const WorkloadName& owner,
                                            const model::Workload& workload) {
    const std::string hash = pod["metadata"]["labels"]["controller-revision-hash"].string();
    if (!is_object_name(hash)) return workload.containers;
    const std::string path = kube::Kind{"/apis/apps/v1", "controllerrevisions"}.named(
        workload.ns, owner.kind == model::kDaemonSet ? owner.name + '-' + hash : hash);
    const auto [known, is_new] = revisions_.try_emplace(path, workload.containers);
    if (!is_new) return known->second;
    if (const auto revision = client_.get(path))
      known->second = api::decode_containers((*revision)["data"]["spec"]["template"]["spec"]);
    return known->second;
  }

  model::Amount oom_floor_of(const std::string& ns, const std::vector<WorkloadName>& lineage,
                             const std::string& container) const {
    model::Amount highest = 0;
    for (const WorkloadName& name : lineage) {
      for (auto [at, end] = autoscalers_.equal_range(workload_key(ns, name)); at != end; ++at) {
        for (const model::OomFloor& floor : at->second->status.unpack().stored.oom_floors) {
          if (floor.container == container) highest = std::max(highest, floor.amount);
        }
      }
    }
    return highest;
  }

  /// All that a bare pod has of a template.
  static std::vector<model::Container> last_applied(json::View pod) {
    const auto applied = json::Document::parse(
        pod["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"].text());
    return api::decode_containers(applied ? (*applied)["spec"] : json::View());
  }

  void add_usage(Candidate& candidate) const {
    const model::Target alone{.ns = candidate.ns,
                              .pods = {std::make_shared<model::Pod>(candidate.pod)}};
    for (const history::Reading& reading : usage_.frame_for(alone, read_at_).readings) {
      const auto& containers = candidate.pod.containers;
      if (history::is_gap(reading.usage.memory)) continue;
      candidate.originals.at(find_container(containers, reading.container) - containers.data())
          .memory_usage = reading.usage[Resource::kMemory];
    }
  }

  kube::Client& client_;
  const UndoOptions& options_;
  sizing::RestoreRules rules_;
  cluster::Cluster cluster_;
  std::multimap<std::string, std::shared_ptr<const api::Autoscaler>> autoscalers_;
  std::map<std::string, std::vector<model::Container>> revisions_;
  sources::PodMetrics usage_;
  Instant read_at_;
};

}  // namespace

Result<std::vector<Undone>> undo(kube::Client& client, const UndoOptions& options,
                                 const std::function<void(size_t, size_t)>& on_progress) {
  Undoer undoer(client, options);
  const std::vector<Candidate> candidates = NA_TRY(undoer.survey());
  std::vector<Undone> undone;
  for (size_t done = 0; const Candidate& candidate : candidates) {
    for (sizing::Restoration::Change& change : undoer.restore(candidate))
      undone.emplace_back(candidate.ns, candidate.pod.name, std::move(change));
    on_progress(++done, candidates.size());
  }
  return undone;
}

}  // namespace na::admin
