#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"
#include "http/message.h"

namespace na::http {

/// Certificates and keys are PEM text.
struct Tls {
  std::string ca;  ///< Empty: SSL_CERT_FILE, or else the system's store.
  std::string certificate;
  std::string key;
  bool insecure = false;
};

/// What signs a request with AWS Signature Version 4.
struct AwsSigning {
  std::string region;
  std::string service;
  std::string access_key;
  std::string secret_key;
};

struct Request {
  std::string method = "GET";
  std::string url;
  Headers headers;
  std::string body;
  Tls tls;
  HeaderList more_headers;
  std::optional<AwsSigning> aws;

  Duration timeout = 30s;  ///< For the whole exchange; 0 for none.
  size_t max_body = 256U << 20U;
  bool compressed = true;
  bool follow_redirects = false;
  std::optional<std::string> proxy;  ///< Unset: from the environment. Empty: none.
  std::string connect_to;            ///< "host:port" to dial in place of the URL's.

  /// Asked about each numeric address after name resolution, so DNS cannot get around it.
  std::function<bool(std::string_view address)> may_connect;

  /// If set, receives a successful body piece by piece, beside the status and headers, instead of
  /// its being collected. Returning false ends the exchange without an error.
  std::function<bool(const Response& head, std::string_view piece)> on_body;
};

/// Blocking HTTP on libcurl, with connection reuse. Safe to share between threads.
class Client {
 public:
  Client();
  ~Client();

  /// Any status is a Response; an Error means that no complete answer came. `stop` ends the wait
  /// at once.
  Result<Response> send(const Request& request, const std::stop_token& stop = {});

 private:
  struct Connections;
  std::unique_ptr<Connections> borrow();

  std::mutex mutex_;
  std::vector<std::unique_ptr<Connections>> idle_;
};

}  // namespace na::http
