#pragma once

#include <string>
#include <string_view>

#include "base/result.h"
#include "http/message.h"

namespace na::http {

/// A base URL in canonical form: lower-case host, explicit port, no dot segments, no final slash.
struct Url {
  std::string scheme;
  std::string host;  ///< IPv6 addresses keep their brackets.
  int port = 0;
  std::string path;

  /// Takes http and https URLs without credentials, query or fragment. Errors never repeat the
  /// text, which may hold a password.
  static Result<Url> parse(std::string_view text);

  std::string origin() const;
  std::string text() const { return origin() + path; }

  bool is_loopback() const;

  /// Whether this is `base` or a path below it. A base host "*.example.com" covers its subdomains.
  bool is_under(const Url& base) const;
};

std::string percent_encode(std::string_view text);

/// "a=1&b=2", percent-encoded.
std::string encode(const Parameters& parameters);

/// Whether a numeric address is link-local or another known cloud metadata address, in any of its
/// IPv6 disguises. Anything that is not a numeric address is not.
bool is_link_local(std::string_view address);

}  // namespace na::http
