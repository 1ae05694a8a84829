#include "controllers/pause/controller.h"

#include "api/codec/codec.h"
#include "base/log.h"
#include "controllers/status_writer.h"

namespace na::controllers {

void PauseController::tick(const std::stop_token& stop) {
  const auto seen_before = std::exchange(seen_, {});
  size_t in_force = 0;
  for (const auto& pause : context_.cluster.all_pauses()) {
    const bool expired = pause->spec.has_expired(wall_clock());
    if (!expired) ++in_force;
    // Waiting for a second tick lets a write that was already on its way arrive first.
    const auto& key = *seen_.emplace(pause->uid, pause->generation).first;
    if ((pause->acknowledged && pause->marked_expired == expired) || !seen_before.contains(key))
      continue;
    // An expired one is not deleted, or a GitOps tool would create it again.
    const kube::Kind& kind = pause->ns.empty() ? cluster::kPauses : cluster::kNamespacePauses;
    if (write_status(context_.kube, {kind, pause->ns, pause->name, pause->uid},
                     api::encode(api::PauseStatus{pause->generation, expired}), stop)) {
      log::info(expired ? "a pause has expired" : "paused",
                {{"scope", pause->spec.scope()}, {"reason", pause->spec.reason}});
    }
  }
  context_.telemetry.set_pauses(in_force);
}

}  // namespace na::controllers
