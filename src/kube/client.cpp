#include "kube/client.h"

#include <utility>

#include "base/text.h"
#include "json/list_splitter.h"

namespace na::kube {
namespace {

constexpr int kMostAttempts = 4;
constexpr std::int64_t kLongestRetrySeconds = 30;
constexpr size_t kLongestLine = json::ListSplitter::kLargestPart;
constexpr size_t kLargestReply = 64U << 20U;
constexpr size_t kLargestList = 1U << 30U;

Duration retry_after(const http::Response& response) {
  const std::int64_t asked = parse_integer(response.header("retry-after")).value_or(1);
  return std::chrono::seconds(std::clamp<std::int64_t>(asked, 0, kLongestRetrySeconds));
}

std::vector<std::string> causes_of(const http::Response& response) {
  std::vector<std::string> causes;
  if (const auto status = json::Document::parse(response.body)) {
    for (const json::View cause : (*status)["details"]["causes"].items())
      causes.push_back(cause["reason"].string());
  }
  return causes;
}

}  // namespace

std::string Kind::all() const { return fmt::format("{}/{}", group_path, plural); }

std::string Kind::in(std::string_view ns) const {
  return ns.empty() ? all() : fmt::format("{}/namespaces/{}/{}", group_path, ns, plural);
}

std::string Kind::named(std::string_view ns, std::string_view name) const {
  return fmt::format("{}/{}", in(ns), name);
}

/// Most refusals are a Status object, but those of the flow control and aggregation layers are
/// text.
Error refusal(const http::Response& response) {
  const auto status = json::Document::parse(response.body);
  const std::string_view message = status ? (*status)["message"].text() : trim(response.body);
  return {fmt::format("{} (HTTP {})", printable(message, 500), response.status), response.status};
}

Client::Client(Config config, Options options)
    : config_(std::move(config)),
      options_(std::move(options)),
      credentials_(config_.user),
      limiter_(options_.calls_per_second) {}

http::Request Client::request_for(const Call& call) const {
  http::Request request{.method = call.method,
                        .headers = {{"Accept", "application/json"}},
                        .body = call.body,
                        .tls = {.ca = config_.ca, .insecure = config_.insecure},
                        .timeout = call.timeout,
                        .max_body = kLargestReply,
                        .proxy = config_.proxy};
  http::Url server = config_.server;
  if (!request.proxy && server.is_loopback()) request.proxy = "";
  if (!config_.tls_server_name.empty()) {
    request.connect_to = fmt::format("{}:{}", server.host, server.port);
    server.host = config_.tls_server_name;
  }
  request.url = server.text() + call.path;
  if (!call.parameters.empty()) request.url += '?' + http::encode(call.parameters);
  if (!call.body.empty()) request.headers["Content-Type"] = call.content_type;
  if (!config_.user.impersonate.empty()) {
    request.headers["Impersonate-User"] = config_.user.impersonate;
    request.more_headers = config_.user.impersonation_details;
  }
  return request;
}

Result<http::Response> Client::attempt(http::Request& request, const std::stop_token& stop) {
  if (!sleep_for(limiter_.reserve(uptime()), stop)) return fail("stopping");
  Credential credential = NA_TRY(credentials_.get(wall_clock(), stop));
  if (!credential.authorization.empty()) {
    request.headers["Authorization"] = std::move(credential.authorization);
  }
  request.tls.certificate = std::move(credential.certificate);
  request.tls.key = std::move(credential.key);
  if (request.method != "GET" && options_.may_write && !options_.may_write()) {
    return fail("this replica is not the leader");
  }
  auto response = options_.transport ? options_.transport(request) : http_.send(request, stop);
  if (options_.on_answer) options_.on_answer(request.method, response ? response->status : 0);
  return response;
}

Result<http::Response> Client::exchange(http::Request request, const std::stop_token& stop,
                                        std::vector<std::string>* causes) {
  for (int attempts = 1;; ++attempts) {
    http::Response response = NA_TRY(attempt(request, stop));
    if (response.ok()) return response;
    if (response.status == kUnauthorized && attempts == 1) {
      credentials_.forget();
    } else if (response.status != kTooManyRequests || attempts == kMostAttempts ||
               !sleep_for(retry_after(response), stop)) {
      if (causes != nullptr) *causes = causes_of(response);
      return std::unexpected(refusal(response));
    }
  }
}

Result<json::Document> Client::send(const Call& call, const std::stop_token& stop) {
  return json::Document::parse(NA_TRY(exchange(request_for(call), stop, call.causes)).body);
}

Result<http::Response> Client::relay(const Call& call, const std::stop_token& stop) {
  http::Request request = request_for(call);
  return attempt(request, stop);
}

Result<json::Document> Client::list(const Call& call,
                                    const std::function<void(json::View)>& on_item,
                                    const std::stop_token& stop) {
  json::ListSplitter splitter(on_item);
  Result<> read;
  size_t size = 0;
  http::Request request = request_for(call);
  request.on_body = [&](const http::Response& /*head*/, std::string_view piece) {
    size += piece.size();
    read = size <= kLargestList ? splitter.add(piece)
                                : fail("the list is larger than {} GiB", kLargestList >> 30U);
    return read.has_value();
  };
  NA_TRY(exchange(std::move(request), stop));
  NA_TRY(read);
  return splitter.finish();
}

bool Client::wait_for_spare(Duration until, const std::stop_token& stop) {
  while (!has_spare()) {
    if (uptime() >= until || !sleep_for(20ms, stop)) return false;
  }
  return true;
}

Result<> Client::stream(const Call& call, const std::function<bool(std::string_view)>& on_line,
                        const std::stop_token& stop) {
  std::string line;
  http::Request request = request_for(call);
  request.compressed = false;
  request.on_body = [&](const http::Response& /*head*/, std::string_view piece) {
    for (size_t end = piece.find('\n'); end != std::string_view::npos; end = piece.find('\n')) {
      line += piece.substr(0, end);
      piece.remove_prefix(end + 1);
      if (!line.empty() && !on_line(std::exchange(line, {}))) return false;
    }
    line += piece;
    return line.size() <= kLongestLine;
  };
  NA_TRY(exchange(std::move(request), stop));
  if (line.size() > kLongestLine) return fail("a line is longer than {} MiB", kLongestLine >> 20U);
  return {};
}

}  // namespace na::kube
