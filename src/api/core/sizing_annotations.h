#pragma once

#include "json/view.h"
#include "model/annotations.h"

namespace na::api {

/// From a workload's own metadata.
model::SizingAnnotations decode_sizing_annotations(json::View metadata);

}  // namespace na::api
