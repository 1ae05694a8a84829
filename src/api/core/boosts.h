#pragma once

#include "json/view.h"
#include "model/pod.h"

namespace na::api {

/// On a pod that has more CPU for a start: by container, the `request` and `limit` to go back to,
/// as JSON. It is written before the boost or with it, so whoever finds the pod can end the boost.
inline constexpr std::string_view kBoostAnnotation = "autoscaling.plural.sh/start-up-boost";

void add_boosts(json::View metadata, std::vector<model::Container>& containers);

/// The annotation's value. Empty if none of them has a boost.
std::string boost_record(const std::vector<model::Container>& containers);

}  // namespace na::api
