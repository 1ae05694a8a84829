#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "forecast/hub/checksum.h"
#include "forecast/hub/file.h"
#include "forecast/hub/pull.h"
#include "http/client.h"

namespace na::hub {

/// What the hub says about a file before it is fetched.
struct RemoteFile {
  std::string name;
  std::string url;
  std::optional<std::uint64_t> size;
  std::optional<Checksum> checksum;
  std::string version;  ///< Changes when the content does, as far as the server lets on.
};

/// Requests to a hub. Both calls retry what may be a passing failure.
class Remote {
 public:
  Remote(const Options& options, std::stop_token stop)
      : options_(options), stop_(std::move(stop)) {}

  /// `base` is the URL of a revision's files.
  Result<RemoteFile> describe(const std::string& base, const std::string& name);

  /// Fetches whatever `partial` still lacks.
  Result<> complete(const RemoteFile& file, File& partial);

 private:
  Result<http::Response> send(http::Request request);
  Result<http::Response> head(const std::string& url);
  Result<> attempt(const RemoteFile& file, File& partial, Result<>& stored);

  const Options& options_;
  std::stop_token stop_;
  http::Client client_;
};

}  // namespace na::hub
