#pragma once

#include "json/view.h"
#include "model/pod.h"

namespace na::api {

/// By the marks that Karpenter, Cluster Autoscaler and the descheduler honour, and by its volumes.
model::Mobility mobility_of(json::View pod);

}  // namespace na::api
