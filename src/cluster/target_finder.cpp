#include "cluster/target_finder.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/inferred_target.h"
#include "cluster/owners.h"

namespace na::cluster {
namespace {

/// "Kind/name" of everything through which another autoscaler could reach these pods.
std::vector<std::string> scalable_names(const model::Target& target) {
  std::vector<std::string> names = target.custom_owners;
  for (const auto* owners : {&target.lineage, &target.members}) {
    for (const auto& [kind, name] : *owners)
      names.push_back(fmt::format("{}/{}", kind.name(), name));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

void add_boosted(const model::Vpa& vpa, model::Target& target) {
  const auto add = [&](const std::vector<model::Container>& containers) {
    for (const model::Container& container : containers) {
      if (vpa.boosts(container.name) &&
          !std::ranges::contains(target.boosted_by_vpa, container.name))
        target.boosted_by_vpa.push_back(container.name);
    }
  };
  add(target.template_containers);
  for (const auto& pod : target.pods) add(pod->containers);
}

/// A template's only container has all of the pod-level request, but not once others are injected.
void allow_for_injected_sharers(model::Target& target) {
  const auto is_shared = [](const auto& pod) {
    return pod->has_pod_level() && std::ranges::count_if(pod->containers, [](const auto& one) {
                                     return one.role != model::Role::kInit;
                                   }) > 1;
  };
  if (std::ranges::none_of(target.pods, is_shared)) return;
  for (model::Container& container : target.template_containers) {
    for (const model::Resource resource : model::kResources) {
      container.spec[resource].request = container.own(resource).request;
      container.from_pod[resource].request = false;
    }
  }
}

/// A misspelt name would leave the container without the bound that it was meant to have.
void check_annotated_containers(model::Target& target) {
  const auto check = [&](const std::string& name) {
    const auto has_it = [&](const auto& pod) { return find_container(pod->containers, name); };
    // Without pods, an injected container cannot be seen.
    if (!name.empty() && !target.pods.empty() && std::ranges::none_of(target.pods, has_it) &&
        find_container(target.template_containers, name) == nullptr)
      target.annotations.error = "the workload has no container " + excerpt(name);
  };
  std::ranges::for_each(target.annotations.excluded, check);
  std::ranges::for_each(target.annotations.bounds, check,
                        &model::SizingAnnotations::Bound::container);
}

}  // namespace

TargetFinder::TargetFinder(const Cluster& cluster) : cluster_(cluster) {
  for (const auto& node : cluster.nodes->all()) {
    nodes_.emplace(node->name, node);
    for (const model::Resource resource : model::kResources)
      largest_node_[resource] = std::max(largest_node_[resource], node->allocatable[resource]);
  }
}

const TargetFinder::Index& TargetFinder::index_of(const std::string& ns) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = indexes_.try_emplace(ns);
  Index& index = place->second;
  if (!is_new) return index;

  for (const auto& [kind, workloads] : cluster_.workloads()) {
    if (!std::ranges::contains(model::kKnownKinds, kind.name(), &model::KindTraits::pods_through))
      continue;
    for (const auto& packed : workloads->in(ns)) {
      model::Workload set = packed->unpack();
      // Nine in ten ReplicaSets are old revisions without pods.
      if (cluster_.pods->has_any_of(ns, set.uid))
        index.intermediate_owners.emplace_back(stable_hash(set.owner_uid), std::move(set.uid));
    }
  }
  std::ranges::sort(index.intermediate_owners);
  index.intermediate_owners.shrink_to_fit();
  index.limit_ranges = cluster_.limit_ranges(ns);
  const auto add = [&](const auto& from, auto& to) {
    for (const auto& scaler : from->in(ns)) {
      if (!scaler->target.empty()) to.emplace(scaler->target, scaler);
    }
  };
  add(cluster_.hpas, index.horizontal);
  add(cluster_.vpas, index.vertical);
  return index;
}

const TargetFinder::CustomIndex& TargetFinder::custom_index_of(const std::string& ns) {
  const std::scoped_lock lock(mutex_);
  const auto [place, is_new] = custom_indexes_.try_emplace(ns);
  if (!is_new) return place->second;
  for (const auto& [uid, controller] : cluster_.pods->controllers_in(ns)) {
    for (const Owner& owner : walk_owners(cluster_, ns, controller)) {
      if (!owner.name.kind.is_known()) place->second.emplace(owner.name, uid);
    }
  }
  return place->second;
}

model::Target TargetFinder::known_by_pods(const std::string& ns, const model::WorkloadName& name) {
  model::Target target{.ns = ns, .kind = name.kind, .name = name.name};
  target.lineage = names_of(walk_owners(cluster_, ns, name));
  if (const auto selector = name.selector()) {
    target.pods = cluster_.pods->selected(ns, *selector);
    target.killed_and_gone = cluster_.pods->killed_and_gone(ns, *selector);
  } else {
    for (auto [at, end] = custom_index_of(ns).equal_range(name); at != end; ++at)
      add_owned(target, at->second);
    std::ranges::sort(target.pods, {}, &model::Pod::name);
  }
  infer_from_pods(cluster_, target);
  return target;
}

Result<model::Target> TargetFinder::outline(const std::string& ns,
                                            const model::WorkloadName& name) {
  model::Target target{.ns = ns, .kind = name.kind, .name = name.name};
  if (target.is_known_by_pods()) return known_by_pods(ns, name);
  target.lineage = {name};
  target.runs_to_completion = name.kind.traits().runs_to_completion;
  auto workload = cluster_.workload(ns, target.lineage.front());
  const auto bare = target.kind == model::kPod ? cluster_.pods->find(ns, target.name) : nullptr;
  if (!workload && !bare) {
    return fail("there is no {} {} in namespace {}", target.kind.name(), excerpt(target.name),
                printable(ns));
  }
  if (workload) {
    target.template_containers = std::move(workload->containers);
    target.uid = std::move(workload->uid);
    target.version = workload->version;
    target.template_has_pod_level = workload->has_pod_level;
    target.annotations = std::move(workload->annotations);
    target.labels = std::move(workload->policy_metadata.labels);
    target.update = workload->update;
    target.custom_owners = std::move(workload->custom_owners);
    target.quotas = cluster_.quotas(ns, workload->priority_class);
  } else {
    target.pods = {bare};
    if (!bare->custom_owner.empty()) target.custom_owners = {bare->custom_owner};
  }

  for (const auto& [owner, above] :
       workload ? walk_owners(cluster_, ns, workload->owner) : owners_of_pod(cluster_, ns, *bare)) {
    if (owner == name) break;
    target.lineage.push_back(owner);
    if (!above) break;
    target.custom_owners.append_range(above->custom_owners);
    if (bare && target.first_container.empty() && !above->containers.empty())
      target.first_container = above->containers.front().name;
  }
  return target;
}

void TargetFinder::add_owned(model::Target& target, const std::string& owner_uid) const {
  target.pods.append_range(cluster_.pods->owned_by(target.ns, owner_uid));
  target.killed_and_gone.append_range(cluster_.pods->killed_and_gone(owner_uid));
}

void TargetFinder::add_pods(model::Target& target) {
  if (target.kind == model::kPod || target.is_known_by_pods()) return;
  add_owned(target, target.uid);
  for (const IntermediateOwner& owner :
       std::ranges::equal_range(index_of(target.ns).intermediate_owners, stable_hash(target.uid),
                                {}, &IntermediateOwner::first))
    add_owned(target, owner.second);
  std::ranges::sort(target.pods, {}, &model::Pod::name);
}

void TargetFinder::add_surroundings(model::Target& target) {
  const Index& index = index_of(target.ns);
  target.namesakes = cluster_.pods->names_beginning(target.ns, target.name + '-', target.pods);
  // A pod also shows a default class, which its template does not.
  if (!target.pods.empty())
    target.quotas = cluster_.quotas(target.ns, target.pods.front()->priority_class);
  target.limit_ranges = index.limit_ranges;
  apply_defaults(target.limit_ranges, target.template_containers);
  allow_for_injected_sharers(target);
  for (const std::string& name : scalable_names(target)) {
    for (auto [at, end] = index.horizontal.equal_range(name); at != end; ++at)
      target.hpas.push_back(*at->second);
    for (auto [at, end] = index.vertical.equal_range(name); at != end; ++at)
      add_boosted(*at->second, target);
  }
  target.largest_node = largest_node_;
  check_annotated_containers(target);
  for (const auto& pod : target.pods) {
    if (const auto node = nodes_.find(pod->node); node != nodes_.end())
      target.nodes.try_emplace(pod->node, cluster_.host(*node->second));
  }
}

Result<model::Target> TargetFinder::find(const std::string& ns, const model::WorkloadName& name) {
  model::Target target = NA_TRY(outline(ns, name));
  add_pods(target);
  add_surroundings(target);
  return target;
}

std::optional<std::string> TargetFinder::vertical_scaler_of(const model::Target& target) {
  const auto& scalers = index_of(target.ns).vertical;
  for (const std::string& name : scalable_names(target)) {
    for (auto [at, end] = scalers.equal_range(name); at != end; ++at) {
      if (!at->second->is_off) return at->second->name;
    }
  }
  return std::nullopt;
}

}  // namespace na::cluster
