#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace na::http {

/// Names are lower case on whatever was received.
using Headers = std::map<std::string, std::string>;
/// For headers of which several may have one name.
using HeaderList = std::vector<std::pair<std::string, std::string>>;
using Parameters = std::map<std::string, std::string>;

/// Takes the next piece of a body. False once nobody is reading.
using Writer = std::function<bool(std::string_view)>;

struct Response {
  int status = 200;
  std::string body;
  Headers headers;
  /// For a server: writes a body that is too long to hold, in place of `body`.
  std::function<void(const Writer&)> stream;

  bool ok() const { return status >= 200 && status < 300; }
  std::string header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

}  // namespace na::http
