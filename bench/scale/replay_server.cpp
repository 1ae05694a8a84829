#include "bench/scale/replay_server.h"

#include "base/text.h"

namespace na::bench {
namespace {

/// A real server's record of who wrote what is a third of a pod.
std::string managed_fields() {
  std::string fields;
  for (int i = 0; i < 40; ++i)
    fields += fmt::format(R"("f:field{}":{{".":{{}},"f:name":{{}}}},)", i);
  return fmt::format(
      R"([{{"manager":"kubelet","operation":"Update","fieldsType":"FieldsV1","fieldsV1":{{{}".":{{}}}}}}])",
      fields);
}

http::Response streamed(std::function<void(const http::Writer&)> body) {
  return {.headers = {{"Content-Type", "application/json"}}, .stream = std::move(body)};
}

}  // namespace

std::string ReplayServer::Stored::json() const {
  static const std::string fields = managed_fields();
  return fmt::format(
      R"({{"metadata":{{{}"namespace":"{}","name":"{}","uid":"{}","resourceVersion":"{}","generation":1,)"
      R"("creationTimestamp":"2026-01-01T00:00:00Z","managedFields":{}}},{},"status":{}}})",
      object.metadata, object.ns, object.name, uid, version, fields, object.content,
      object.status.empty() ? "{}" : object.status);
}

Result<http::Server> ReplayServer::serve(Usage usage) {
  usage_ = std::move(usage);
  serving_ = true;
  return http::Server::start({}, std::bind_front(&ReplayServer::answer, this));
}

void ReplayServer::announce(Collection& collection, Stored& stored, std::string_view type) {
  stored.version = ++version_;
  if (!serving_) return;
  collection.events[version_] =
      fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, stored.json());
  changed_.notify_all();
}

Result<std::string> ReplayServer::create(const Object& object) {
  const std::scoped_lock lock(mutex_);
  Collection& collection = collections_[std::string(object.kind.plural)];
  Stored& stored = collection.objects[object.ns + '/' + object.name];
  stored = {object, fmt::format("{:08x}-1c2d-4e3f-8a9b-{:012x}", stable_hash(object.name) >> 32U,
                                version_)};
  announce(collection, stored, "ADDED");
  return stored.uid;
}

void ReplayServer::remove(const Object& object) {
  const std::scoped_lock lock(mutex_);
  Collection& collection = collections_[std::string(object.kind.plural)];
  if (auto gone = collection.objects.extract(object.ns + '/' + object.name))
    announce(collection, gone.mapped(), "DELETED");
}

void ReplayServer::expire_watches() {
  const std::scoped_lock lock(mutex_);
  ++expiries_;
  changed_.notify_all();
}

http::Response ReplayServer::answer(const http::Incoming& request) {
  if (request.path == "/version")
    return {200, R"({"major":"1","minor":"34","gitVersion":"v1.34.3"})"};
  if (request.path == "/api/v1") return {200, R"({"resources":[{"name":"pods/resize"}]})"};
  if (request.path.contains("metrics.k8s.io"))
    return streamed(std::bind_front(&ReplayServer::list_metrics, this));
  if (request.path.contains("webhookconfigurations")) return {200, "{}"};

  const std::scoped_lock lock(mutex_);
  const std::vector<std::string_view> parts = split(request.path, '/');
  if (request.method == "PATCH") {  // .../NAMESPACE/PLURAL/NAME[/SUBRESOURCE]
    const auto tail = std::span(std::ranges::find(parts, "namespaces") + 1, parts.end());
    return patch(collections_[std::string(tail[1])], fmt::format("{}/{}", tail[0], tail[2]),
                 request);
  }
  if (request.method != "GET") return {200, request.body.empty() ? "{}" : request.body};
  Collection& collection = collections_[std::string(parts.back())];
  if (!request.parameters.contains("watch")) return list(collection, request);
  return streamed(
      std::bind_front(&ReplayServer::watch, this, std::ref(collection), request.parameters));
}

http::Response ReplayServer::list(Collection& collection, const http::Incoming& request) {
  http::Parameters asked = request.parameters;
  // The token holds the version at which the list began, and where it goes on.
  const std::vector<std::string_view> token = split(asked["continue"], ' ');
  const std::int64_t version = parse_integer(token.front()).value_or(version_);
  auto at = collection.objects.lower_bound(std::string(token.back()));
  std::string items;
  for (auto left = parse_integer(asked["limit"]).value_or(-1);
       left != 0 && at != collection.objects.end(); --left, ++at)
    (items += items.empty() ? "" : ",") += at->second.json();
  const bool last = at == collection.objects.end();
  if (last && request.path.ends_with("/pods")) ++pod_lists_;
  return {200,
          fmt::format(R"({{"metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})",
                      version, last ? "" : fmt::format("{} {}", version, at->first), items)};
}

void ReplayServer::watch(Collection& collection, http::Parameters parameters,
                         const http::Writer& write) {
  const auto until = std::chrono::steady_clock::now() +
                     parse_integer(parameters["timeoutSeconds"]).value_or(60) * 1s;
  std::int64_t seen = parse_integer(parameters["resourceVersion"]).value_or(0);
  std::unique_lock lock(mutex_);
  const std::int64_t expiries = expiries_;
  const auto has_news = [&] {
    return expiries != expiries_ || collection.events.upper_bound(seen) != collection.events.end();
  };
  while (changed_.wait_until(lock, until, has_news) && std::chrono::steady_clock::now() < until) {
    if (expiries != expiries_) {
      write("{\"type\":\"ERROR\",\"object\":{\"code\":410}}\n");
      return;
    }
    const auto [version, event] = *collection.events.upper_bound(seen);
    seen = version;
    lock.unlock();
    if (!write(event)) return;
    lock.lock();
  }
}

http::Response ReplayServer::patch(Collection& collection, const std::string& key,
                                   const http::Incoming& request) {
  const auto found = collection.objects.find(key);
  if (found == collection.objects.end()) return {404, "{}"};
  Object& object = found->second.object;
  const json::Document body = json::Document::parse(request.body).value();
  if (request.path.ends_with("/status")) {
    object.status = body.root().items().back()["value"].dump();
  } else if (const json::View annotations = body["metadata"]["annotations"]) {
    object.metadata += fmt::format(R"("annotations":{},)", annotations.dump());
  } else {  // A resize, which the kubelet applies at once.
    json::Value content = json::Value::parse('{' + object.content + '}');
    json::Value status = json::Value::parse(object.status);
    for (const json::View change : body["spec"]["containers"].items()) {
      for (json::Value* list : {&content["spec"]["containers"], &status["containerStatuses"]}) {
        for (json::Value& container : *list) {
          if (container["name"] == change["name"].text())
            container["resources"].merge_patch(json::Value::parse(change["resources"].dump()));
        }
      }
    }
    object.content = R"("spec":)" + content["spec"].dump();
    object.status = status.dump();
  }
  announce(collection, found->second, "MODIFIED");
  return {200, found->second.json()};
}

void ReplayServer::list_metrics(const http::Writer& write) {
  ++metrics_lists_;
  const std::string now = format_rfc3339(wall_clock());
  std::string text = R"({"kind":"PodMetricsList","items":[)";
  for (std::string_view comma; const sandbox::PodUsage& pod : usage_()) {
    text += fmt::format(
        R"({0}{{"metadata":{{"name":"{1}","namespace":"{2}","creationTimestamp":"{3}","labels":{{"app.kubernetes.io/name":"{4}",)"
        R"("app.kubernetes.io/part-of":"shop","pod-template-hash":"7d9c8b6f54"}}}},"timestamp":"{3}","window":"15s","containers":[)",
        std::exchange(comma, ","), pod.name, pod.ns, now, pod.owner_name);
    for (const sandbox::ContainerUsage& container : pod.containers) {
      text += fmt::format(R"({{"name":"{}","usage":{{"cpu":"{}n","memory":"{}Ki"}}}},)",
                          container.name, std::llround(container.usage.cpu * 1e6),
                          std::llround(container.usage.memory / 1024));
    }
    text.back() = ']';
    text += '}';
    if (text.size() > 60'000 && !write(std::exchange(text, {}))) return;
  }
  write(text + "]}");
}

}  // namespace na::bench
