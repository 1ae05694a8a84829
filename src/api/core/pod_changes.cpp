#include "api/core/pod_changes.h"

#include <algorithm>

#include "api/core/admission.h"
#include "api/core/boosts.h"
#include "api/core/containers.h"
#include "api/core/field_manager.h"
#include "api/core/patches.h"

namespace na::api {
namespace {

using model::Container;

/// Whether a manager's fields of a pod's spec include this request or limit, wherever it is
/// written.
bool sets_size(json::View spec, const Container& container, model::Resource resource) {
  const json::View list =
      spec[container.role == model::Role::kApp ? "f:containers" : "f:initContainers"];
  const json::View own = list[fmt::format(R"(k:{{"name":"{}"}})", container.name)]["f:resources"];
  const std::string key = fmt::format("f:{}", name_of(resource));
  const model::FromPod from_pod = container.from_pod[resource];
  return (from_pod.request ? spec["f:resources"] : own)["f:requests"][key] ||
         (from_pod.limit ? spec["f:resources"] : own)["f:limits"][key];
}

void add_resize(json::View entry, model::Pod& pod) {
  const json::View spec = entry["fieldsV1"]["f:spec"];
  // Before 1.32 there is no subresource to tell a resize by. Only a pod's creator owns its
  // restart policy.
  const bool is_resize = entry["subresource"].text() == "resize" ||
                         (entry["operation"].text() != "Apply" && !spec["f:restartPolicy"]);
  if (!spec || !is_resize) return;
  const bool ours = entry["manager"].text() == kFieldManager;
  const auto at = decode_time(entry["time"]).transform([](Instant second) { return second + 1s; });
  if (ours) pod.resized_at = std::max(pod.resized_at, at);

  for (Container& container : pod.containers) {
    for (const model::Resource resource : model::kResources) {
      if (!sets_size(spec, container, resource)) continue;
      std::optional<Instant>& theirs = container.resized_by_others_at[resource];
      if (ours) container.resized_by_us[resource] = true;
      if (!ours) theirs = std::max(theirs, at);
    }
  }
}

void add_originals(json::View annotation, model::Pod& pod) {
  if (!annotation) return;
  const auto record = json::Document::parse(annotation.text());
  for (Container& container : pod.containers) {
    if (record && (*record)[container.name])
      container.original = decode_sizes((*record)[container.name]);
  }
}

}  // namespace

void add_changes(json::View metadata, model::Pod& pod) {
  for (const json::View entry : metadata["managedFields"].items()) add_resize(entry, pod);
  add_originals(metadata["annotations"][kBeforeResizeAnnotation], pod);
  add_originals(metadata["annotations"][kOriginalAnnotation], pod);
  add_boosts(metadata, pod.containers);
}

}  // namespace na::api
