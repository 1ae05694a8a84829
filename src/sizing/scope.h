#pragma once

#include <optional>
#include <vector>

#include "model/reason.h"
#include "model/settings.h"
#include "model/workload.h"

// Which containers and resources are ours to size, and whether that can be done in place.
namespace na::sizing {

using model::Reason;

/// The container that is meant if `containerName` is unset: the template's first, since an injector
/// may put its own before that. `containers` are a pod's, for a target without a template.
std::string_view first_container(const model::Target& target,
                                 const std::vector<model::Container>& containers);

/// Whether the settings pick this container, by `containerName` or by enabling it.
bool is_selected(const model::Container& container, std::string_view first,
                 const model::Settings& settings);

/// For a selected container.
model::ResourcePolicy policy_for(const model::Container& container, std::string_view first,
                                 model::Resource resource, const model::Settings& settings);

/// Whether the settings have this resource resized.
bool is_resized(const model::Container& container, std::string_view first, model::Resource resource,
                const model::Settings& settings);

/// What a pod of these containers would request if each that is resized had at least its `min`.
model::Amount total_at_min(const model::Pod& pod, std::string_view first, model::Resource resource,
                           const model::Settings& settings);

/// The HPA whose scaling a change to this request would distort, or null.
const model::Hpa* scaled_on(const model::Target& target, std::string_view container,
                            model::Resource resource);

/// What will keep this pod from ever having this resource resized in place, if anything.
std::optional<Reason> obstacle_to(const model::Pod& pod, const model::Container& container,
                                  model::Resource resource, const model::Target& target,
                                  model::ResizeSupport support);
/// The same for a caller that has looked up the pod's node, which is null if it is not known.
std::optional<Reason> obstacle_to(const model::Pod& pod, const model::Container& container,
                                  model::Resource resource, const model::Target& target,
                                  const model::NodeRoom* host, model::ResizeSupport support);

/// Why this container's CPU request cannot follow the load beside an HPA, if it cannot.
std::optional<std::string_view> obstacle_to_coexist(const model::Pod& pod,
                                                    const model::Container& container,
                                                    const model::Target& target,
                                                    const model::Settings& settings,
                                                    model::ResizeSupport support);

}  // namespace na::sizing
