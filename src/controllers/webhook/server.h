#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

#include "controllers/webhook/registration.h"
#include "http/server.h"
#include "kube/client.h"

namespace na::controllers {

/// Serves admission requests, and keeps itself registered and trusted. Each replica makes its own
/// certificate and adds that to the registration, so no private key is ever stored or shared.
class Webhook {
 public:
  struct Options {
    WebhookAddress address;
    http::ListenAddress listen;
    Duration certificate_lifetime = 30 * kDay;
    Duration check_interval = 10s;
    std::function<bool()> leading;
  };

  static Result<std::unique_ptr<Webhook>> start(const kube::Config& config, Options options,
                                                http::Server::Handler handler);

  /// True after the first attempt to register, whatever came of it: sizing in place works without.
  bool settled() const { return settled_; }

  /// Whether a pod created in `ns` now would pass through a replica. It asks the API server.
  Result<> serves(const std::string& ns, const std::stop_token& stop);

 private:
  struct Issued {
    http::Identity identity;
    Instant at;
  };

  Webhook(const kube::Config& config, Options options, Issued issued, http::Server server);
  static Result<Issued> issue(const Options& options);
  void keep_registered(const std::stop_token& stop);
  Result<> register_once(const std::stop_token& stop);
  std::string with_ours(std::vector<std::string> trusted) const;

  Options options_;
  kube::Client kube_;  // Its own, since a replica that does not lead must write too.
  Issued serving_;
  std::optional<Issued> next_;
  std::optional<Duration> seen_at_;  ///< The uptime when the registration last existed.
  http::Server server_;
  std::atomic<bool> settled_ = false;
  std::jthread thread_;
};

}  // namespace na::controllers
