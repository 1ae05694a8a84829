#include "controllers/placeholder_pods.h"

#include "api/core/placement.h"
#include "base/text.h"

namespace na::controllers {

Result<bool> create_unless_there(kube::Client& client, std::string path, std::string body,
                                 const std::stop_token& stop) {
  const auto created =
      client.send({.method = "POST", .path = std::move(path), .body = std::move(body)}, stop);
  if (created || created.error().status == kube::kConflict) return created.has_value();
  return std::unexpected(created.error());
}

Result<bool> delete_placeholder(kube::Client& client, const std::string& ns, const model::Pod& pod,
                                const std::stop_token& stop) {
  const auto deleted =
      client.send({.method = "DELETE",
                   .path = kube::kPods.named(ns, pod.name),
                   .body = fmt::format(R"({{"gracePeriodSeconds":0,"preconditions":{{"uid":{}}}}})",
                                       string_literal(pod.uid))},
                  stop);
  if (deleted || kube::is_race(deleted.error())) return deleted.has_value();
  return std::unexpected(deleted.error());
}

Result<> ensure_placeholder_class(kube::Client& client, const std::stop_token& stop) {
  const auto found =
      client.get(fmt::format("{}/{}", kPriorityClasses.all(), api::kPlaceholderClass), stop);
  if (found || found.error().status != kube::kNotFound) return {};
  NA_TRY(create_unless_there(client, kPriorityClasses.all(), api::placeholder_class(), stop));
  return {};
}

}  // namespace na::controllers
