#pragma once

#include "kube/client.h"
#include "model/pod.h"

namespace na::controllers {

/// Where the pod's replacement could run, as a placement that takes in its volumes. An error if
/// that is on its own node only, or if a placeholder could not show that there is room for it.
Result<std::string> destination_of(kube::Client& client, const std::string& ns,
                                   const model::Pod& pod, const std::stop_token& stop);

}  // namespace na::controllers
