#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "http/client.h"

namespace na::sources {

/// Who this process is to a Prometheus, by a credential that expires. Safe to share between
/// threads.
class Identity {
 public:
  struct Credential {
    std::string token;  ///< A bearer token, or with `aws` its session token.
    std::optional<http::AwsSigning> aws;
    Instant renew_at = Instant::max();
    Instant expires_at = Instant::max();  ///< Until then it is still used if renewal fails.
  };
  using Fetch = std::function<Result<Credential>(Instant now, const std::stop_token& stop)>;
  using Send = std::function<Result<http::Response>(http::Request& request)>;

  explicit Identity(Fetch fetch) : fetch_(std::move(fetch)) {}

  Result<Credential> credential(Instant now, const std::stop_token& stop = {});

  /// Sends `request` with the credential, and after a 401 or 403 once more if there is a newer one.
  /// The token is struck from a refusal, since some servers repeat it.
  Result<http::Response> send(const http::Request& request, const Send& deliver,
                              const std::stop_token& stop);

 private:
  Result<Credential> get(Instant now, bool was_refused, const std::stop_token& stop);

  Fetch fetch_;
  std::mutex mutex_;
  std::optional<Credential> current_;
  Error failure_;
  Instant retry_at_ = Instant::min();
  Instant heeds_refusals_from_ = Instant::min();
};

/// A bearer token in a file, which is read again every minute.
std::shared_ptr<Identity> token_from_file(std::string path);

/// A bearer token that a shell command prints. It is run again every five minutes.
std::shared_ptr<Identity> token_from_command(std::string command);

}  // namespace na::sources
