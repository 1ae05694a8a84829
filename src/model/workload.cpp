#include "model/workload.h"

#include <fmt/format.h>

#include "base/text.h"

namespace na::model {

Result<WorkloadName> parse_workload_name(std::string_view text) {
  constexpr std::array<std::string_view, 5> kShortNames{"deploy", "sts", "rs", "ds", "po"};
  const size_t slash = text.find('/');
  const std::string_view name = text.substr(slash + 1);
  std::string kind = slash == std::string_view::npos ? "deploy" : lower_case(text.substr(0, slash));
  if (kind.ends_with(".apps")) kind.resize(kind.size() - 5);
  for (size_t i = 0; i < kShortNames.size() && is_object_name(name); ++i) {
    const std::string full = lower_case(kWorkloadKinds.at(i));
    if (kind == kShortNames.at(i) || kind == full || kind == full + 's')
      return WorkloadName{static_cast<WorkloadKind>(i), std::string(name)};
  }
  return fail("{} is not a workload such as deploy/api, sts/db or ds/agent", excerpt(text));
}

std::string format(const WorkloadName& name) {
  return fmt::format("{}/{}", name_of(name.kind), name.name);
}

std::string workload_key(std::string_view ns, const WorkloadName& name) {
  return fmt::format("{}/{}/{}", ns, name_of(name.kind), name.name);
}

std::string size_group_of(const Pod& pod, WorkloadKind kind, const Node* node) {
  if (kind == WorkloadKind::kStatefulSet) return pod.name;
  return kind == WorkloadKind::kDaemonSet && node != nullptr ? node->pool : "";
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

std::string Target::size_group_of(const Pod& pod) const {
  const NodeRoom* host = node_of(pod);
  return model::size_group_of(pod, kind, host != nullptr ? &host->node : nullptr);
}

}  // namespace na::model
