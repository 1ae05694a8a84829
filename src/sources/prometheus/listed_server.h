#pragma once

#include <memory>
#include <span>
#include <string>

#include "http/client.h"
#include "http/url.h"

namespace na::sources {

class Identity;

/// A server that the administrator lets the operator sign in to as itself.
struct ListedServer {
  http::Url url;
  std::shared_ptr<Identity> identity;
  std::string ca_file;
  std::string tenant;

  /// "url=URL", then after commas any of sigv4-region, token-file, ca-file and tenant.
  static Result<ListedServer> parse(std::string_view text);
};

/// The one with exactly this URL. A path below it will not do: a gateway may lead that elsewhere.
const ListedServer* find_listed(std::span<const ListedServer> servers, const http::Url& url);

/// An HTTP client, and the servers to which it may show the operator's identity. Both must outlive
/// this.
struct Connector {
  // NOLINTNEXTLINE(*-explicit-*)
  Connector(http::Client& http, std::span<const ListedServer> servers = {})
      : client(&http), listed(servers) {}

  http::Client* client;
  std::span<const ListedServer> listed;
};

}  // namespace na::sources
