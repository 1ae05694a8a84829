#include "sources/prometheus/api.h"

#include <algorithm>

#include "base/system.h"
#include "base/text.h"
#include "history/frame.h"
#include "json/view.h"
#include "sources/prometheus/identity.h"

namespace na::sources {
namespace {

constexpr Duration kTimeout = 1min;
constexpr size_t kLargestReply = 64U << 20U;
constexpr double kLatestUnixTime = 1e11;

std::string timestamp(Instant at) { return fmt::format("{:.3f}", unix_seconds(at)); }

void add_point(json::View pair, Stream& stream) {
  const std::vector<json::View> parts = pair.items();
  const double time = parts.size() == 2 ? parts[0].number().value_or(0) : 0;
  if (time <= 0 || time > kLatestUnixTime) return;
  stream.points.emplace_back(from_unix_seconds(time),
                             parse_double(parts[1].text()).value_or(history::kGap));
}

Streams decode_streams(json::View data) {
  Streams streams;
  if (data["resultType"].text() == "scalar") {
    add_point(data["result"], streams.emplace_back());
    return streams;
  }
  for (const json::View item : data["result"].items()) {
    Stream& stream = streams.emplace_back();
    for (const auto& [name, value] : item["metric"].members())
      stream.labels.emplace(name, value.text());
    for (const json::View pair : item["values"].items()) add_point(pair, stream);
    add_point(item["value"], stream);
  }
  return streams;
}

Result<http::Response> send_within(ReplyBudget::Share& share, http::Client& http,
                                   http::Request& request, const std::stop_token& stop) {
  std::string body;
  Result<> fitted;
  request.on_body = [&](const http::Response& /*head*/, std::string_view piece) {
    return (fitted = share.append(body, piece, stop)).has_value();
  };
  http::Response response = NA_TRY(http.send(request, stop));
  NA_TRY(fitted);
  if (response.ok()) response.body = std::move(body);
  return response;
}

/// A header could lead a gateway to another site or tenant, and a CA could vouch for an impostor.
Result<> add_listed_identity(std::span<const ListedServer> servers, Endpoint& endpoint) {
  const ListedServer* listed = find_listed(servers, endpoint.url);
  const http::Tls& tls = endpoint.tls;
  if (listed == nullptr || !endpoint.headers.empty() || !tls.ca.empty() || !tls.certificate.empty())
    return {};
  if (!listed->ca_file.empty()) endpoint.tls.ca = NA_TRY(read_file(listed->ca_file));
  if (!listed->tenant.empty()) endpoint.headers["X-Scope-OrgID"] = listed->tenant;
  endpoint.identity = listed->identity;
  return {};
}

}  // namespace

std::string Stream::label(std::string_view name) const {
  const auto found = labels.find(name);
  return found == labels.end() ? "" : found->second;
}

Result<Streams> decode_reply(const http::Response& response,
                             const std::vector<std::string>& secrets) {
  const auto document = json::Document::parse(response.body);
  const json::View reply = document ? document->root() : json::View();
  if (!response.ok() || reply["status"].text() != "success" || !reply["data"].is_object()) {
    return std::unexpected(refusal(response, secrets));
  }
  NA_TRY(check_complete(reply, secrets));
  return decode_streams(reply["data"]);
}

Transport with_thanos_parameters(Transport inner, StrictServer strict) {
  return [send = std::move(inner), refused = std::move(strict)](
             std::string_view path, const http::Parameters& parameters) {
    if (*refused) return send(path, parameters);
    http::Parameters more = parameters;
    more.insert({{"dedup", "true"}, {"partial_response", "false"}, {"max_source_resolution", "0"}});
    auto reply = send(path, more);
    if (!reply || reply->status != 400 || failure_of(refusal(*reply, {})) != Failure::kUnexplained)
      return reply;
    reply = send(path, parameters);
    if (reply && reply->ok()) *refused = true;
    return reply;
  };
}

Transport direct_transport(Connector connector, Endpoint endpoint, std::stop_token stop,
                           ReplyBudget::Share* share) {
  if (const Result<> added = add_listed_identity(connector.listed, endpoint); !added) {
    return [added](auto&&... /*call*/) {
      return Result<http::Response>(std::unexpect, added.error());
    };
  }
  StrictServer strict = endpoint.strict;
  auto post = [&http = *connector.client, share, to = std::move(endpoint), until = std::move(stop)](
                  std::string_view path, const http::Parameters& parameters) {
    http::Request request{.method = "POST",
                          .url = fmt::format("{}{}", to.url.text(), path),
                          .headers = to.headers,
                          .body = http::encode(parameters),
                          .tls = to.tls,
                          .timeout = kTimeout,
                          .max_body = kLargestReply,
                          .proxy = "",
                          .may_connect = std::not_fn(http::is_link_local)};
    request.headers["Content-Type"] = "application/x-www-form-urlencoded";
    const auto deliver = [&](http::Request& one) {
      return share != nullptr ? send_within(*share, http, one, until) : http.send(one, until);
    };
    return to.identity ? to.identity->send(request, deliver, until) : deliver(request);
  };
  return with_thanos_parameters(std::move(post), std::move(strict));
}

Result<Streams> PrometheusApi::ask(std::string_view path,
                                   const http::Parameters& parameters) const {
  return decode_reply(NA_TRY(transport_(path, parameters)), secrets_);
}

Result<Streams> PrometheusApi::instant(const std::string& query, Instant at) const {
  return ask("/api/v1/query", {{"query", query}, {"time", timestamp(at)}});
}

Result<Streams> PrometheusApi::range(const std::string& query, Range range) const {
  auto streams =
      NA_TRY(ask("/api/v1/query_range", {{"query", query},
                                         {"start", timestamp(range.start)},
                                         {"end", timestamp(range.end)},
                                         {"step", fmt::format("{}", seconds(range.step))}}));
  for (Stream& stream : streams) {
    std::erase_if(stream.points, [&](const Stream::Point& point) {
      return point.at < range.start || point.at > range.end;
    });
  }
  return streams;
}

}  // namespace na::sources
