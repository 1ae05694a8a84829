#pragma once

#include "api/crd/pause.h"
#include "kube/client.h"
#include "sizing/undo.h"

namespace na::admin {

struct UndoOptions {
  api::PauseSpec scope;
  bool never_lower = false;
  bool dry_run = false;
};

struct Undone {
  std::string ns;
  std::string pod;
  sizing::Restoration::Change change;  ///< With no container, it is about the whole pod.
};

/// Puts the pods that the operator has sized back to their templates' sizes, in place, with the
/// caller's own rights. Pause first, or a live operator would size them again.
Result<std::vector<Undone>> undo(kube::Client& client, const UndoOptions& options,
                                 const std::function<void(size_t done, size_t all)>& on_progress);

}  // namespace na::admin
