#include "sources/prometheus/errors.h"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.h"

namespace na::sources {
namespace {

constexpr int kPartialContent = 206;
constexpr int kContentTooLarge = 413;
constexpr int kServiceUnavailable = 503;
constexpr int kGatewayTimeout = 504;

using Phrases = std::span<const char* const>;

// These only save queries. A refusal in other words is kUnexplained, and is told apart by trying
// a small query.
constexpr std::array kOutage{"unavailable",        "connection refused", "no such host",
                             "no route to host",   "no healthy",         "no storeapis",
                             "too many unhealthy", "consistency check"};
constexpr std::array kLimit{"too many samples",       "too many points",   "maximum resolution",
                            "exceeds the limit",      "exceeded the max",  "exceeded chunks limit",
                            "exceeded series limit",  "query hit the max", "larger than max",
                            "cannot select more than"};
constexpr std::array kTimeoutPhrases{"timed out", "timeout", "deadline exceeded"};

bool mentions(std::string_view text, Phrases phrases) {
  const std::string lower = lower_case(text);
  return std::ranges::any_of(phrases, [&](const char* phrase) { return lower.contains(phrase); });
}

/// Only the error field of a known API is repeated. Any other body may be a page from a service
/// that the autoscaler's author is not meant to read.
std::string_view server_message(const http::Response& response, json::View reply) {
  if (const auto list = reply.items(); !list.empty()) reply = list.front();
  const json::View error = reply["error"];
  if (reply["status"].text() == "error" && error.is_string()) return error.text();
  if (error["code"]) return error["message"].text();  // Google and Azure.
  const bool from_amazon =
      !response.header("x-amzn-errortype").empty() || !response.header("x-amzn-requestid").empty();
  if (!from_amazon && reply["kind"].text() != "Status") return "";
  return (reply["message"] ? reply["message"] : reply["Message"]).text();
}

int standard_status(int status, std::string_view text) {
  if (status == 414 || status == 431) return kContentTooLarge;
  if (status == 408 || status == 524) return kGatewayTimeout;
  if (!std::ranges::contains(std::array{400, 422, 500, 502, 503}, status)) return status;
  if (mentions(text, kLimit)) return kContentTooLarge;
  if (mentions(text, kOutage)) return kServiceUnavailable;
  return mentions(text, kTimeoutPhrases) ? kGatewayTimeout : status;
}

std::string_view likely_cause(int status, std::string_view body) {
  if (status < 300) return "the reply is not from a Prometheus API";
  if (body.starts_with("no org id")) return "set the X-Scope-OrgID header";
  switch (status) {
    case 401:
    case 403: return "check the credentials";
    case 404: return "check the URL's path";
    case kContentTooLarge: return "the query is over a limit of the server";
    case kGatewayTimeout: return "the query timed out";
    default: return "";
  }
}

}  // namespace

Failure failure_of(const Error& error) {
  switch (error.status) {
    case kPartialContent: return Failure::kPartial;
    case kContentTooLarge: return Failure::kTooLarge;
    case kGatewayTimeout: return Failure::kTimeout;
    case 429:
    case kServiceUnavailable: return Failure::kUnavailable;
    case 400:
    case 422: return Failure::kUnexplained;
    case 0: break;
    default: return error.status >= 500 ? Failure::kUnexplained : Failure::kOther;
  }
  switch (error.kind) {
    case ErrorKind::kTooLarge: return Failure::kTooLarge;
    case ErrorKind::kTimeout: return Failure::kTimeout;
    case ErrorKind::kCutOff: return Failure::kUnexplained;
    default: return Failure::kOther;
  }
}

bool asks_for_less(const Error& error) {
  const Failure failure = failure_of(error);
  return failure == Failure::kTooLarge || failure == Failure::kTimeout ||
         failure == Failure::kUnexplained;
}

Error refusal(const http::Response& response, const std::vector<std::string>& secrets) {
  const auto document = json::Document::parse(response.body);
  const std::string_view said = document ? server_message(response, document->root()) : "";
  const int status = standard_status(response.status, said.empty() ? response.body : said);
  std::string cause = redact(said, secrets);
  if (status >= 300 && status < 400) cause = "redirects are not followed; give the final URL";
  if (cause.empty()) cause = likely_cause(status, response.body);
  return {fmt::format("HTTP {}{}{}", response.status, cause.empty() ? "" : ": ", cause), status};
}

Result<> check_complete(json::View reply, const std::vector<std::string>& secrets) {
  const auto partial = [&](std::string_view why) {
    return std::unexpected(Error{"the reply is partial: " + redact(why, secrets),
                                 mentions(why, kLimit) ? kContentTooLarge : kPartialContent});
  };
  if (reply["isPartial"].boolean().value_or(false)) return partial("isPartial");
  for (const json::View warning : reply["warnings"].items()) {
    if (!warning.text().starts_with("PromQL info")) return partial(warning.text());
  }
  return {};
}

std::string redact(std::string_view text, const std::vector<std::string>& secrets) {
  constexpr std::string_view kStruck = "[redacted]";
  std::string clean(text);
  for (const std::string& secret : secrets) {
    if (secret.empty()) continue;
    for (size_t at = clean.find(secret); at != std::string::npos;
         at = clean.find(secret, at + kStruck.size())) {
      clean.replace(at, secret.size(), kStruck);
    }
  }
  return printable(clean);
}

}  // namespace na::sources
