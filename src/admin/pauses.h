#pragma once

#include "api/crd/pause.h"
#include "kube/client.h"

namespace na::admin {

/// Creates the pause for this scope or replaces it, in the namespace if the user may do no more,
/// and waits for the operator to acknowledge it. Returns whether it did; the pause holds either
/// way.
Result<bool> pause(kube::Client& client, const api::PauseSpec& scope, Duration timeout = 10s);

/// Deletes the pauses that lie within this scope, and returns them.
Result<std::vector<api::Pause>> resume(kube::Client& client, const api::PauseSpec& scope);

/// Those in force. With `ns`, it leaves out what other namespaces keep for themselves.
Result<std::vector<api::Pause>> list_pauses(kube::Client& client, const std::string& ns = "");

}  // namespace na::admin
