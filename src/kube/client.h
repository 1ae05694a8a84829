#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "http/client.h"
#include "json/view.h"
#include "kube/config.h"
#include "kube/credentials.h"
#include "kube/errors.h"
#include "kube/rate_limiter.h"

namespace na::kube {

inline constexpr std::string_view kMergePatch = "application/merge-patch+json";
inline constexpr std::string_view kApplyPatch = "application/apply-patch+yaml";
inline constexpr std::string_view kJsonPatch = "application/json-patch+json";
inline constexpr std::string_view kStrategicPatch = "application/strategic-merge-patch+json";

struct Call {
  std::string method = "GET";
  std::string path;
  http::Parameters parameters;
  std::string body;
  std::string_view content_type = "application/json";
  Duration timeout = 30s;
  /// If `send` is refused, this gets the reason of each of the Status's `details.causes`.
  std::vector<std::string>* causes = nullptr;
};

/// A kind of object, as the API server's paths name it.
struct Kind {
  std::string_view group_path;  ///< "/api/v1" or "/apis/apps/v1".
  std::string_view plural;

  std::string all() const;
  /// An empty `ns` is the whole cluster.
  std::string in(std::string_view ns) const;
  std::string named(std::string_view ns, std::string_view name) const;
};

inline constexpr Kind kPods{"/api/v1", "pods"};

/// The Error that a reply which is not OK stands for.
Error refusal(const http::Response& response);

/// Calls an API server within a rate limit. It waits out a 429 and renews its credential after a
/// 401; any other refusal is an Error with the status and the server's message. Safe to share
/// between threads.
class Client {
 public:
  struct Options {
    double calls_per_second = 50;
    /// Asked after all waiting, just before each write leaves.
    std::function<bool()> may_write;
    /// Told of each attempt; status 0 means no answer.
    std::function<void(std::string_view method, int status)> on_answer;
    /// How long each watch lasts. One that has not ended half as long after that is dead.
    Duration watch_timeout = 1min;
    /// In place of the network, for a server that runs in this process.
    std::function<Result<http::Response>(const http::Request&)> transport;
  };

  Client(Config config, Options options);

  Result<json::Document> send(const Call& call, const std::stop_token& stop = {});
  Result<json::Document> get(std::string path, const std::stop_token& stop = {}) {
    return send({.path = std::move(path)}, stop);
  }

  /// One attempt, whatever its status, for replies that are not the API server's own.
  Result<http::Response> relay(const Call& call, const std::stop_token& stop = {});

  /// Passes on each item of a list as it arrives, and returns the rest of the reply.
  Result<json::Document> list(const Call& call, const std::function<void(json::View)>& on_item,
                              const std::stop_token& stop);

  /// Passes on each line of the reply until it ends or `on_line` returns false.
  Result<> stream(const Call& call, const std::function<bool(std::string_view)>& on_line,
                  const std::stop_token& stop);

  /// Whether the rate limit leaves room for a call that could as well be made later.
  bool has_spare() { return limiter_.has_spare(uptime()); }
  /// The same, but it waits for that until the uptime `until`.
  bool wait_for_spare(Duration until, const std::stop_token& stop);

  Duration watch_timeout() const { return options_.watch_timeout; }

 private:
  http::Request request_for(const Call& call) const;
  Result<http::Response> attempt(http::Request& request, const std::stop_token& stop);
  Result<http::Response> exchange(http::Request request, const std::stop_token& stop,
                                  std::vector<std::string>* causes = nullptr);

  Config config_;
  Options options_;
  Credentials credentials_;
  RateLimiter limiter_;
  http::Client http_;
};

}  // namespace na::kube
