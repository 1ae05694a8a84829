#include "model/workload.h"

#include <fmt/format.h>

#include "base/text.h"

namespace na::model {

Result<WorkloadName> parse_workload_name(std::string_view text) {
  const size_t slash = text.find('/');
  const std::string_view name = text.substr(slash + 1);
  std::string kind = slash == std::string_view::npos ? "deploy" : lower_case(text.substr(0, slash));
  if (const auto labels = kind == kSelector.short_name ? LabelSet::parse(name) : std::nullopt)
    return WorkloadName{kSelector, std::string(labels->text())};

  const std::string_view bare = std::string_view(kind).substr(0, kind.find('.'));
  const std::string_view group =
      std::string_view(kind).substr(std::min(bare.size() + 1, kind.size()));
  const auto is_it = [&](const KindTraits* one) {
    return !one->plural.empty() && (bare == kind || group == one->group) &&
           (bare == one->short_name || bare == one->plural || bare == lower_case(one->name));
  };
  const auto* known = std::ranges::find_if(kKnownKinds, is_it);
  const KindTraits* traits = known != kKnownKinds.end() ? *known : nullptr;
  if (is_it(&kArgoRollout)) traits = &kArgoRollout;
  if (traits != nullptr && is_object_name(name))
    return WorkloadName{{traits->group, traits->name}, std::string(name)};
  if ((group.contains('.') || group == "v1") && is_object_name(kind) && is_object_name(name))
    return WorkloadName{{group, text.substr(0, bare.size())}, std::string(name)};
  return fail(
      "{} is not a workload such as deploy/api, cronjob/report, cluster.postgresql.cnpg.io/db or "
      "selector/app=ci",
      excerpt(text));
}

std::string format(const WorkloadName& name) {
  return fmt::format("{}/{}", name.kind.qualified_name(), name.name);
}

std::string workload_key(std::string_view ns, const WorkloadName& name) {
  return fmt::format("{}/{}/{}", ns, name.kind.qualified_name(), name.name);
}

std::string size_group_of(const Pod& pod, const WorkloadKind& kind, const Node* node) {
  if (kind.traits().has_template && kind.traits().stable_names) return pod.name;
  return kind.traits().one_per_node && node != nullptr ? node->pool : "";
}

bool Vpa::boosts(std::string_view container) const {
  auto found = startup_boost.find(container);
  if (found == startup_boost.end()) found = startup_boost.find("*");
  return found != startup_boost.end() && found->second;
}

ResizeSupport ResizeSupport::of_version(std::int64_t minor) {
  // A 1.33 server refuses a lower memory limit, and kubelets before 1.34 do not check a container's
  // usage first.
  return {.sidecars = minor >= 33, .lower_memory_limit = minor >= 34, .pod_level = minor >= 36};
}

ResizeSupport ResizeSupport::on(const Node& node) const {
  if (node.kubelet_minor == 0) return *this;
  const ResizeSupport kubelet = of_version(node.kubelet_minor);
  // Only the API server refuses pods for their pod-level resources.
  return {subresource, sidecars && kubelet.sidecars,
          lower_memory_limit && kubelet.lower_memory_limit, pod_level};
}

bool Target::is_database() const {
  const auto is_one = [](const WorkloadName& owner) { return owner.kind.is_database(); };
  return std::ranges::any_of(lineage, is_one) || std::ranges::any_of(members, is_one);
}

const NodeRoom* Target::node_of(const Pod& pod) const {
  const auto found = nodes.find(pod.node);
  return found == nodes.end() ? nullptr : &found->second;
}

std::optional<Size> Target::original_of(const Container& container, Resource resource) const {
  if (container.original) return (*container.original)[resource];
  const Container* written = container.resized_by_us[resource]
                                 ? find_container(template_containers, container.name)
                                 : &container;
  return written != nullptr ? std::optional(written->spec[resource]) : std::nullopt;
}

Amount Target::original_request(const HpaMetric& metric) const {
  const auto pod = std::ranges::find_if(pods, &Pod::running);
  if (pod == pods.end()) return metric.request_of(template_containers);
  const Resource resource = metric.resource;
  if (const auto& own = (*pod)->resources;
      own && metric.container.empty() && own->pod_level[resource].request > 0)
    return own->pod_level[resource].request;
  std::vector<Container> containers = (*pod)->containers;
  for (Container& container : containers)
    container.spec[resource] = original_of(container, resource).value_or(container.spec[resource]);
  return metric.request_of(containers);
}

const Pod* Target::find_pod(std::string_view pod) const {
  const auto found = std::ranges::lower_bound(pods, pod, {}, &Pod::name);
  return found == pods.end() || (*found)->name != pod ? nullptr : found->get();
}

std::string Target::size_group_of(const Pod& pod) const {
  const NodeRoom* host = kind.traits().one_per_node ? node_of(pod) : nullptr;
  return model::size_group_of(pod, kind, host != nullptr ? &host->node : nullptr);
}

}  // namespace na::model
