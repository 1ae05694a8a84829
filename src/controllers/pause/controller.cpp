#include "controllers/pause/controller.h"

#include "api/codec/codec.h"
#include "api/core/patches.h"
#include "base/log.h"

namespace na::controllers {

void PauseController::tick(const std::stop_token& stop) {
  const auto seen_before = std::exchange(seen_, {});
  for (const auto& pause : context_.cluster.pauses->all()) {
    // Waiting for a second tick lets a write that was already on its way arrive first.
    const auto& key = *seen_.emplace(pause->uid, pause->generation).first;
    if (pause->acknowledged || !seen_before.contains(key)) continue;
    const auto written = context_.kube.send(
        {.method = "PATCH",
         .path = cluster::kPauses.named("", pause->name) + "/status",
         .body = api::status_patch(pause->uid, api::encode(api::PauseStatus{pause->generation})),
         .content_type = kube::kJsonPatch},
        stop);
    if (written) {
      log::info("paused", {{"scope", pause->spec.scope()}, {"reason", pause->spec.reason}});
    } else if (written.error().status != kube::kNotFound && !stop.stop_requested()) {
      log::warn("cannot acknowledge a pause", {{"error", written.error().message}});
    }
  }
  context_.telemetry.set_pauses(seen_.size());
}

}  // namespace na::controllers
