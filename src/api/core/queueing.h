#pragma once

#include "json/view.h"
#include "model/queueing.h"

namespace na::api {

/// KAI's or scheduler-plugins'.
model::GroupSpec decode_pod_group(json::View object);
model::KaiQueue decode_queue(json::View object);
model::PriorityClass decode_priority_class(json::View object);

}  // namespace na::api
