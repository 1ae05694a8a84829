#include "cluster/cluster.h"

#include <array>

#include "api/core/containers.h"
#include "api/core/hpa.h"
#include "api/core/objects.h"
#include "base/text.h"

namespace na::cluster {

kube::Kind api_kind(const model::WorkloadKind& kind) {
  static const auto paths = [] {
    std::map<model::WorkloadKind, std::string> all;
    for (const model::KindTraits* known : model::kKnownKinds)
      all[*known] = known->group.empty() ? "/api/v1" : fmt::format("/apis/{}/v1", known->group);
    return all;
  }();
  return {paths.at(kind), kind.traits().plural};
}

Result<ApiResource> ApiResource::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 3 || !std::ranges::all_of(parts, is_object_name))
    return fail("{} is not a resource such as kafka.strimzi.io/v1beta2/kafkas", excerpt(text));
  return ApiResource{fmt::format("/apis/{}/{}", parts[0], parts[1]), std::string(parts[2])};
}

Cluster::CustomOwners::CustomOwners(ApiResource served)
    : resource(std::move(served)),
      informer(
          resource.kind(),
          [](json::View object) {
            return CustomOwner{api::decode_reference(object)->kind,
                               Packed(api::decode_custom_owner(object))};
          },
          kube::Presence::kOptional) {}

void Cluster::add_owner_resource(ApiResource resource) {
  custom_owners_.emplace_back(std::move(resource));
}

Result<> Cluster::load_owner_resource(kube::Client& client, ApiResource resource,
                                      const std::string& ns) {
  return custom_owners_.emplace_back(std::move(resource)).informer.load(client, ns);
}

Cluster::Cluster()
    : autoscalers(kAutoscalers, api::decode_autoscaler),
      pauses(kPauses, api::decode_pause, kube::Presence::kOptional),
      namespace_pauses(kNamespacePauses, api::decode_pause, kube::Presence::kOptional),
      pods(kube::kPods, api::decode_pod),
      nodes({"/api/v1", "nodes"}, api::decode_node),
      hpas(kHpas, api::decode_hpa),
      vpas({"/apis/autoscaling.k8s.io/v1", "verticalpodautoscalers"}, api::decode_vpa,
           kube::Presence::kOptional),
      limit_ranges_({"/api/v1", "limitranges"}, api::decode_limit_range),
      quotas_({"/api/v1", "resourcequotas"}, api::decode_quota) {
  for (const model::KindTraits* kind : model::kKnownKinds) {
    if (!kind->has_template) continue;
    workloads_.try_emplace(*kind, api_kind(*kind), [kind](json::View object) {
      return Packed(api::decode_workload(*kind, object));
    });
  }
}

void Cluster::for_each_kind(this auto& self, const auto& visit) {
  for (auto& [kind, informer] : self.workloads_) visit(informer);
  for (auto& custom : self.custom_owners_) visit(custom.informer);
  [&](auto&... informer) { (visit(informer), ...); }(self.pods, self.autoscalers, self.pauses,
                                                     self.namespace_pauses, self.nodes, self.hpas,
                                                     self.vpas, self.limit_ranges_, self.quotas_);
}

void Cluster::watch(kube::Client& client) {
  for_each_kind([&](auto& informer) { informer.watch(client); });
}

Result<std::set<std::string>> Cluster::load(kube::Client& client,
                                            const std::vector<std::string>& namespaces) {
  const std::vector<std::string> everywhere{""};
  Result<std::set<std::string>> unread;
  for_each_kind([&](auto& informer) {
    const kube::Kind& kind = informer.kind();
    const bool needed =
        std::ranges::any_of(model::kKnownKinds, [&](const model::KindTraits* known) {
          return known->plural == kind.plural && !known->runs_to_completion;
        });
    const bool namespaced = kind.plural != "nodes" && kind.plural != kPauses.plural;
    for (const std::string& ns : namespaced && !namespaces.empty() ? namespaces : everywhere) {
      const Result<> loaded = unread ? informer.load(client, ns) : Result<>();
      if (loaded || (!needed && loaded.error().status == kube::kNotFound)) continue;
      if (!needed && loaded.error().status == kube::kForbidden) {
        unread->emplace(kind.plural);
      } else {
        unread =
            std::unexpected(within(fmt::format("cannot list {}", kind.plural), loaded).error());
      }
    }
  });
  return unread;
}

bool Cluster::synced() const {
  bool all = true;
  for_each_kind([&](const auto& informer) { all = all && informer->synced(); });
  return all;
}

std::optional<std::string_view> Cluster::stale_kind() const {
  std::optional<std::string_view> first;
  for_each_kind([&](const auto& informer) {
    if (!first && informer->stale()) first = informer.kind().plural;
  });
  return first;
}

std::vector<std::shared_ptr<const api::Pause>> Cluster::all_pauses() const {
  auto all = pauses->all();
  all.append_range(namespace_pauses->all());
  return all;
}

std::vector<std::shared_ptr<const api::Pause>> Cluster::pauses_of(Stops stops) const {
  auto all = all_pauses();
  std::erase_if(all, [&](const auto& pause) {
    return pause->spec.cuts_only != (stops == Stops::kCuts) ||
           pause->spec.has_expired(wall_clock());
  });
  return all;
}

std::shared_ptr<const api::Pause> Cluster::pause_of(std::string_view ns,
                                                    std::span<const model::WorkloadName> owners,
                                                    const model::LabelSet& labels) const {
  for (const auto& pause : pauses_of(Stops::kEverything)) {
    if (pause->spec.covers(ns, owners, labels)) return pause;
  }
  return nullptr;
}

std::shared_ptr<const api::Pause> Cluster::pause_of(const model::Target& target,
                                                    Stops stops) const {
  for (const auto& pause : pauses_of(stops)) {
    const api::PauseSpec& spec = pause->spec;
    if (spec.covers(target.ns, target.lineage) || spec.covers(target.ns, target.members))
      return pause;
    const auto covers_by_labels = [&](const auto& pod) {
      return spec.covers(target.ns, {}, pods->labels_of(target.ns, pod->name));
    };
    if (spec.workload.contains('=') && std::ranges::any_of(target.pods, covers_by_labels))
      return pause;
  }
  return nullptr;
}

bool Cluster::is_current(const api::Autoscaler& autoscaler) const {
  const auto now = autoscalers->find(autoscaler.ns, autoscaler.name);
  return now && now->uid == autoscaler.uid && now->generation == autoscaler.generation;
}

std::optional<model::NodeRoom> Cluster::host(const std::string& node,
                                             const std::string& without) const {
  const auto known = nodes->find("", node);
  return known ? std::optional(host(*known, without)) : std::nullopt;
}

model::NodeRoom Cluster::host(const model::Node& node, const std::string& without) const {
  model::NodeRoom host{node, node.allocatable, node.allocatable};
  const PodStore::Load load = pods->load_on(node.name, without);
  host.node.short_of_memory_at = std::max(node.short_of_memory_at, load.evicted_at);
  for (const model::Resource resource : model::kResources) {
    host.free[resource] -= load.all[resource];
    host.beside_daemons[resource] -= load.of_daemons[resource];
  }
  return host;
}

std::optional<model::Workload> Cluster::workload(const std::string& ns,
                                                 const model::WorkloadName& name) const {
  for (const CustomOwners& custom : custom_owners_) {
    const auto owner = name.kind.is_known() ? nullptr : custom.informer->find(ns, name.name);
    if (owner && owner->kind == name.kind) return owner->workload.unpack();
  }
  const auto cache = workloads_.find(name.kind);
  const auto found = cache != workloads_.end() ? cache->second->find(ns, name.name) : nullptr;
  return found ? std::optional(found->unpack()) : std::nullopt;
}

std::vector<model::LimitRange> Cluster::limit_ranges(const std::string& ns) const {
  std::vector<model::LimitRange> ranges;
  for (const auto& range : limit_ranges_->in(ns)) ranges.push_back(*range);
  return ranges;
}

std::vector<model::Quota> Cluster::quotas(const std::string& ns,
                                          const std::string& priority_class) const {
  std::vector<model::Quota> counting;
  for (const auto& quota : quotas_->in(ns)) {
    if (quota->counts(priority_class)) counting.push_back(*quota);
  }
  return counting;
}

}  // namespace na::cluster
