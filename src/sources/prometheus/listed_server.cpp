#include "sources/prometheus/listed_server.h"

#include <algorithm>

#include "base/text.h"
#include "sources/prometheus/aws.h"

namespace na::sources {
namespace {

using ListedSettings = std::map<std::string, std::string>;

Result<ListedSettings> parse_listed_settings(std::string_view text) {
  constexpr std::array<std::string_view, 5> kNames{"url", "sigv4-region", "token-file", "ca-file",
                                                   "tenant"};
  ListedSettings settings;
  for (const std::string_view part : split(text, ',')) {
    const size_t sign = part.find('=');
    const std::string_view name = trim(part.substr(0, sign));
    if (sign == std::string_view::npos || !std::ranges::contains(kNames, name))
      return fail("each part must be url=, sigv4-region=, token-file=, ca-file= or tenant=");
    if (!settings.emplace(name, trim(part.substr(sign + 1))).second)
      return fail("{} is given twice", name);
  }
  return settings;
}

Result<std::shared_ptr<Identity>> listed_identity(const http::Url& url, const std::string& region,
                                                  const std::string& token_file) {
  if (!region.empty() && !token_file.empty())
    return fail("sigv4-region cannot be set beside token-file");
  if (!token_file.empty()) return token_from_file(token_file);
  if (!region.empty()) return aws_identity(NA_TRY(parse_aws_region(region)));
  if (const auto in_url = aws_region_of(url)) return aws_identity(*in_url);
  return fail("it needs token-file or sigv4-region");
}

}  // namespace

Result<ListedServer> ListedServer::parse(std::string_view text) {
  ListedSettings settings = NA_TRY(parse_listed_settings(text));
  const http::Url url = NA_TRY(within("url", http::Url::parse(settings["url"])));
  if (url.host.contains('*')) return fail("url: must name one host, without a wildcard");
  if (url.scheme != "https" && !url.is_loopback())
    return fail("url: must be https, unless it is loopback");
  auto identity = NA_TRY(listed_identity(url, settings["sigv4-region"], settings["token-file"]));
  return ListedServer{url, std::move(identity), settings["ca-file"], settings["tenant"]};
}

const ListedServer* find_listed(std::span<const ListedServer> servers, const http::Url& url) {
  const auto found = std::ranges::find(servers, url.text(),
                                       [](const ListedServer& one) { return one.url.text(); });
  return found == servers.end() ? nullptr : &*found;
}

}  // namespace na::sources
