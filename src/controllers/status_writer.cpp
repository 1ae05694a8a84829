#include "controllers/status_writer.h"

#include "api/core/patches.h"
#include "base/log.h"

namespace na::controllers {

Result<std::string> write_status(kube::Client& client, const StatusOwner& owner,
                                 const std::string& encoded, const std::stop_token& stop) {
  const auto written = client.send({.method = "PATCH",
                                    .path = owner.kind.named(owner.ns, owner.name) + "/status",
                                    .body = api::status_patch(owner.uid, encoded),
                                    .content_type = kube::kJsonPatch},
                                   stop);
  if (written) return (*written)["metadata"]["resourceVersion"].string();
  if (written.error().status != kube::kNotFound && !stop.stop_requested()) {
    log::warn("cannot write a status", {{"resource", std::string(owner.kind.plural)},
                                        {"namespace", owner.ns},
                                        {"name", owner.name},
                                        {"error", written.error().message}});
  }
  return std::unexpected(written.error());
}

}  // namespace na::controllers
