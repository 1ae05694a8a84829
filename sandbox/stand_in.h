#pragma once

#include "sandbox/control_plane.h"

namespace na::sandbox {

/// Stores an object of another project's kind, under a schemaless CRD that stands in for the real
/// one. Returns an owner reference to it as its controller, in flow YAML.
Result<std::string> apply_stand_in(ControlPlane& plane, const std::string& manifest,
                                   const std::string& ns, bool namespaced = true);

}  // namespace na::sandbox
