#include "controllers/checkpoint/store.h"

#include "base/text.h"
#include "engine/checkpoint.h"

namespace na::controllers {
namespace {

constexpr kube::Kind kConfigMaps{"/api/v1", "configmaps"};
constexpr std::string_view kLabel = "autoscaling.plural.sh/checkpoint";
constexpr std::string_view kPrefix = "checkpoint-";
constexpr std::string_view kCopySuffix = "-corrupt";

std::string map_name(const std::string& uid, bool copy) {
  return fmt::format("{}{}{}", kPrefix, uid, copy ? kCopySuffix : "");
}

std::optional<CheckpointStore::Stored> decode(json::View map) {
  std::string_view name = map["metadata"]["name"].text();
  if (!name.starts_with(kPrefix)) return std::nullopt;
  name.remove_prefix(kPrefix.size());
  const bool is_copy = name.ends_with(kCopySuffix);
  if (is_copy) name.remove_suffix(kCopySuffix.size());
  return CheckpointStore::Stored{std::string(name), is_copy,
                                 parse_integer(map["data"]["format"].text()).value_or(0),
                                 decode_base64(map["binaryData"]["state"].text())};
}

}  // namespace

std::string CheckpointStore::name_of(const std::string& uid, bool copy) const {
  return ns_ + '/' + map_name(uid, copy);
}

Result<> CheckpointStore::read_all(const std::function<void(const Stored&)>& each,
                                   const std::stop_token& stop) {
  kube::Call call{.path = kConfigMaps.in(ns_),
                  .parameters = {{"labelSelector", std::string(kLabel)}, {"limit", "200"}}};
  const auto take = [&](json::View map) {
    if (const auto stored = decode(map)) each(*stored);
  };
  do {
    const json::Document page = NA_TRY(client_.list(call, take, stop));
    if (page["metadata"]["resourceVersion"].text().empty()) return fail("the reply is not a list");
    call.parameters["continue"] = page["metadata"]["continue"].text();
  } while (!call.parameters["continue"].empty());
  return {};
}

Result<> CheckpointStore::put(const std::string& name, std::string_view content, bool replace,
                              const std::stop_token& stop) {
  const std::string body =
      fmt::format(R"({{"metadata":{{"name":{},"labels":{{"{}":"true"}}}},{}}})",
                  string_literal(name), kLabel, content);
  const auto send = [&](bool by_put) {
    return client_.send({.method = by_put ? "PUT" : "POST",
                         .path = by_put ? kConfigMaps.named(ns_, name) : kConfigMaps.in(ns_),
                         .body = body},
                        stop);
  };
  auto sent = send(replace);
  if (!sent && sent.error().status == (replace ? kube::kNotFound : kube::kConflict))
    sent = send(!replace);
  NA_TRY(std::move(sent));
  return {};
}

Result<> CheckpointStore::write(const std::string& uid, std::string_view bytes, bool replace,
                                const std::stop_token& stop) {
  return put(map_name(uid, false),
             fmt::format(R"("data":{{"format":"{}"}},"binaryData":{{"state":"{}"}})",
                         engine::kCheckpointFormat, encode_base64(bytes)),
             replace, stop);
}

Result<bool> CheckpointStore::exists(const std::string& uid, const std::stop_token& stop) {
  const auto map = client_.get(kConfigMaps.named(ns_, map_name(uid, false)), stop);
  if (map || map.error().status == kube::kNotFound) return map.has_value();
  return std::unexpected(map.error());
}

Result<> CheckpointStore::set_aside(const std::string& uid, const std::stop_token& stop) {
  const auto map = client_.get(kConfigMaps.named(ns_, map_name(uid, false)), stop);
  if (!map)
    return map.error().status == kube::kNotFound ? Result<>() : std::unexpected(map.error());
  return put(map_name(uid, true),
             fmt::format(R"("data":{},"binaryData":{})", (*map)["data"].dump(),
                         (*map)["binaryData"].dump()),
             false, stop);
}

Result<> CheckpointStore::remove(const std::string& uid, bool copy, const std::stop_token& stop) {
  const auto deleted =
      client_.send({.method = "DELETE", .path = kConfigMaps.named(ns_, map_name(uid, copy))}, stop);
  if (deleted || deleted.error().status == kube::kNotFound) return {};
  return std::unexpected(deleted.error());
}

}  // namespace na::controllers
