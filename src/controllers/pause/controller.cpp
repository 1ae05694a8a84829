#include "controllers/pause/controller.h"

#include "api/codec/codec.h"
#include "base/log.h"
#include "controllers/status_writer.h"

namespace na::controllers {

void PauseController::tick(const std::stop_token& stop) {
  const auto seen_before = std::exchange(seen_, {});
  for (const auto& pause : context_.cluster.pauses->all()) {
    // Waiting for a second tick lets a write that was already on its way arrive first.
    const auto& key = *seen_.emplace(pause->uid, pause->generation).first;
    if (pause->acknowledged || !seen_before.contains(key)) continue;
    if (write_status(context_.kube, {cluster::kPauses, "", pause->name, pause->uid},
                     api::encode(api::PauseStatus{pause->generation}), stop))
      log::info("paused", {{"scope", pause->spec.scope()}, {"reason", pause->spec.reason}});
  }
  context_.telemetry.set_pauses(seen_.size());
}

}  // namespace na::controllers
