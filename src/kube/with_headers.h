#pragma once

#include <memory>

#include "kube/client.h"

namespace na::kube {

/// Options for a client that adds `headers` to each call. With any header, a call cannot be stopped
/// once it is sent, so this is for commands and not for watches.
inline Client::Options with_headers(Client::Options options, http::HeaderList headers) {
  if (headers.empty()) return options;
  options.transport = [added = std::move(headers),
                       client = std::make_shared<http::Client>()](http::Request request) {
    request.more_headers.append_range(added);
    return client->send(request);
  };
  return options;
}

}  // namespace na::kube
