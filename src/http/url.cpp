#include "http/url.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>

#include <arpa/inet.h>
#include <curl/curl.h>

#include "base/text.h"

namespace na::http {
namespace {

using Address = std::array<unsigned char, 16>;
constexpr std::string_view kWildcardStandIn = "any-subdomain";

std::optional<std::string> part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return std::nullopt;
  return std::unique_ptr<char, decltype(&curl_free)>(text, curl_free).get();
}

/// IPv4 addresses come back in their IPv4-mapped form.
std::optional<Address> parse_address(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  std::string plain(text.substr(0, text.find('%')));
  if (!plain.contains(':')) plain.insert(0, "::ffff:");
  Address address{};
  if (inet_pton(AF_INET6, plain.c_str(), address.data()) != 1) return std::nullopt;
  return address;
}

bool in_network(const Address& address, std::string_view network, size_t bits) {
  const Address prefix = parse_address(network).value();
  for (size_t bit = 0; bit < bits; ++bit) {
    if (((address.at(bit / 8) ^ prefix.at(bit / 8)) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
}

}  // namespace

Result<Url> Url::parse(std::string_view text) {
  std::string input(text);
  // curl refuses "*" in a host.
  const size_t wildcard = input.find("://*.");
  const bool has_wildcard = wildcard != std::string::npos && wildcard == input.find("://");
  if (has_wildcard) input.replace(wildcard + 3, 1, kWildcardStandIn);

  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (input.contains('\0') ||
      curl_url_set(url.get(), CURLUPART_URL, input.c_str(), 0) != CURLUE_OK) {
    return fail("not a URL such as http://host:9090");
  }
  Url parsed{.scheme = part_of(url.get(), CURLUPART_SCHEME).value_or(""),
             .host = lower_case(part_of(url.get(), CURLUPART_HOST).value_or("")),
             .path = part_of(url.get(), CURLUPART_PATH).value_or("")};
  if (parsed.scheme != "http" && parsed.scheme != "https") return fail("must be http or https");
  if (part_of(url.get(), CURLUPART_USER)) return fail("must not hold credentials");
  if (input.contains('?') || input.contains('#')) return fail("must not have a query or fragment");
  // A server that decodes these could be led out of an allowed path.
  const std::string path = lower_case(parsed.path);
  if (path.contains("%2e") || path.contains("%2f") || path.contains("..")) {
    return fail("must not have encoded dots or slashes in its path");
  }
  const auto port = part_of(url.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or("");
  parsed.port = static_cast<int>(parse_integer(port).value_or(0));
  if (has_wildcard) parsed.host.replace(0, kWildcardStandIn.size(), "*");
  while (parsed.path.ends_with('/')) parsed.path.pop_back();
  return parsed;
}

std::string Url::origin() const { return fmt::format("{}://{}:{}", scheme, host, port); }

bool Url::is_loopback() const {
  // "127.example.com" is anyone's name.
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && parse_address(host));
}

bool Url::is_under(const Url& base) const {
  const bool same_host =
      base.host.starts_with("*.") ? host.ends_with(base.host.substr(1)) : host == base.host;
  return scheme == base.scheme && same_host && port == base.port &&
         (path + '/').starts_with(base.path + '/');
}

std::string percent_encode(std::string_view text) {
  char* escaped = curl_easy_escape(nullptr, std::string(text).c_str(), 0);
  return std::unique_ptr<char, decltype(&curl_free)>(escaped, curl_free).get();
}

std::string encode(const Parameters& parameters) {
  std::string text;
  for (const auto& [name, value] : parameters) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", percent_encode(name),
                        percent_encode(value));
  }
  return text;
}

bool is_link_local(std::string_view address) {
  constexpr std::array<std::pair<std::string_view, size_t>, 8> kNetworks{{
      {"169.254.0.0", 112},
      {"::169.254.0.0", 112},         // IPv4-compatible
      {"64:ff9b::169.254.0.0", 112},  // NAT64
      {"fe80::", 10},
      {"fd00:ec2::", 32},        // AWS metadata and pod identity
      {"fd20:ce::254", 128},     // Google Cloud metadata
      {"100.100.100.200", 128},  // Alibaba Cloud metadata
      {"168.63.129.16", 128},    // Azure wire server
  }};
  const auto parsed = parse_address(address);
  return parsed && std::ranges::any_of(kNetworks, [&](const auto& network) {
           return in_network(*parsed, network.first, network.second);
         });
}

}  // namespace na::http
