#pragma once

#include "json/view.h"
#include "model/pod.h"

namespace na::api {

/// Adds who has resized each of the pod's containers and when, from its `managedFields`, and what
/// they had before our first change, from its annotations.
void add_changes(json::View metadata, model::Pod& pod);

}  // namespace na::api
