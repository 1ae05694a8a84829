#pragma once

#include "api/crd/pause.h"
#include "kube/client.h"

namespace na::admin {

/// Creates the pause for this scope unless it is there, and waits for the operator to acknowledge
/// it. Returns whether it did; the pause holds either way.
Result<bool> pause(kube::Client& client, const api::PauseSpec& scope, Duration timeout = 10s);

/// Deletes the pauses that lie within this scope, and returns them.
Result<std::vector<api::Pause>> resume(kube::Client& client, const api::PauseSpec& scope);

Result<std::vector<api::Pause>> list_pauses(kube::Client& client);

}  // namespace na::admin
