#include "api/core/mobility.h"

#include <algorithm>

#include "base/text.h"

namespace na::api {

model::Mobility mobility_of(json::View pod) {
  using enum model::Mobility;
  const json::View marks = pod["metadata"]["annotations"];
  const std::string_view safe = marks["cluster-autoscaler.kubernetes.io/safe-to-evict"].text();
  // Karpenter's mark may also be a duration, which is taken for always.
  const auto is_set = [&](const char* key) { return marks[key] && marks[key].text() != "false"; };
  if (safe == "false" || safe == "on-completion" || is_set("karpenter.sh/do-not-disrupt") ||
      is_set("karpenter.sh/do-not-evict") ||
      is_set("descheduler.alpha.kubernetes.io/prefer-no-eviction") ||
      pod["spec"]["priorityClassName"].text().starts_with("system-"))
    return kProtected;

  model::Mobility mobility = kStateless;
  for (const json::View volume : pod["spec"]["volumes"].items()) {
    if (volume["persistentVolumeClaim"]) mobility = kHasVolumes;
    const bool local = volume["hostPath"] || volume["ephemeral"] ||
                       (volume["emptyDir"] && volume["emptyDir"]["medium"].text() != "Memory");
    if (!local || safe == "true") continue;
    const std::string_view expendable =
        marks["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].text();
    if (!std::ranges::contains(split(expendable, ','), volume["name"].text())) return kLocalData;
  }
  return mobility;
}

}  // namespace na::api
