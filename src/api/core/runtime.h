#pragma once

#include <optional>
#include <string_view>

#include "json/view.h"
#include "model/pod.h"

namespace na::api {

inline constexpr model::PerResource<std::string_view> kGoVariables{"GOMAXPROCS", "GOMEMLIMIT"};

/// The index in a container's `env` of the entry that takes effect: the last of that name.
std::optional<size_t> find_variable(json::View container, std::string_view name);

/// From a container's environment, command line and mounts of the pod's `volumes`.
model::Runtime decode_runtime(json::View container, json::View volumes = {});

}  // namespace na::api
