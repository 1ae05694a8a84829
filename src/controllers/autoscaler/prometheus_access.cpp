#include "controllers/autoscaler/prometheus_access.h"

#include <algorithm>

#include "base/text.h"

namespace na::controllers {
namespace {

constexpr std::string_view kPath = "spec.metrics.prometheus";

bool consists_of(std::string_view text, std::string_view punctuation) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.contains(c);
  });
}

Result<> check_url(const std::string& text, const Options& options) {
  const http::Url url = NA_TRY(http::Url::parse(text));
  if (http::is_link_local(url.host))
    return fail("link-local and cloud metadata addresses are refused");
  if (find_listed(options.prometheus_identities, url) != nullptr) return {};
  const auto& allowed = options.allowed_prometheus_urls;
  const auto covers = [&](const http::Url& base) { return url.is_under(base); };
  if (!allowed.empty() && std::ranges::none_of(allowed, covers)) {
    return fail("{} is not allowed by the operator's --allowed-prometheus-urls", url.text());
  }
  return {};
}

Result<> check_headers(const api::Labels& headers) {
  for (const auto& [name, value] : headers) {
    const std::string lower = lower_case(name);
    // Host could pick another site behind an allowed address; the rest could smuggle a request.
    const bool reserved = lower == "host" || lower == "authorization" ||
                          lower == "transfer-encoding" || lower.starts_with("content-");
    if (reserved || !consists_of(name, "-_")) return fail("{} cannot be set here", excerpt(name));
  }
  return {};
}

/// The transport would send no identity in this case, and a bare 401 would not say why.
Result<> check_use_of_identity(const api::PrometheusSpec& spec, const Options& options) {
  const http::Url url = NA_TRY(http::Url::parse(spec.url));
  if (spec.auth || spec.basic_auth || (spec.tls && spec.tls->cert) ||
      find_listed(options.prometheus_identities, url) == nullptr ||
      (spec.headers.empty() && !spec.tls))
    return {};
  return fail(
      "{}.{}: cannot be set for a server that the operator signs in to as itself; remove it, or "
      "give credentials of your own",
      kPath, spec.tls ? "tls" : "headers");
}

Result<> check_label_name(const std::string& name) {
  if (sources::is_label_name(name)) return {};
  return fail("{} is not a label name", excerpt(name));
}

sources::Dialect dialect_of(const api::PrometheusSpec& spec) {
  sources::Dialect dialect{.matchers = spec.matchers};
  const api::LabelNamesSpec names = spec.label_names.value_or(api::LabelNamesSpec{});
  if (!names.ns.empty()) dialect.ns = names.ns;
  if (!names.pod.empty()) dialect.pod = names.pod;
  if (!names.container.empty()) dialect.container = names.container;
  if (!names.cluster.empty()) dialect.cluster = names.cluster;
  return dialect;
}

class SecretReader {
 public:
  SecretReader(kube::Client& client, const std::string& ns, const std::stop_token& stop)
      : client_(client), ns_(ns), stop_(stop) {}

  /// Empty if `reference` is unset, or is optional and absent.
  Result<std::string> read(std::string_view field,
                           const std::optional<api::SecretKey>& reference) const {
    if (!reference) return "";
    return within(fmt::format("{}.{}", kPath, field), read(*reference));
  }

 private:
  Result<std::string> read(const api::SecretKey& reference) const {
    // The name goes into a URL, where a slash would reach other namespaces.
    if (!is_object_name(reference.name)) {
      return fail("{} is not a Secret's name", excerpt(reference.name));
    }
    const auto secret =
        client_.get(kube::Kind{"/api/v1", "secrets"}.named(ns_, reference.name), stop_);
    if (!secret && secret.error().status != kube::kNotFound) return std::unexpected(secret.error());
    const bool optional = reference.optional.value_or(false);
    if (!secret && optional) return "";
    // One message for both, so that an author cannot probe for Secrets.
    if (!secret || (*secret)["metadata"]["labels"][kSecretOptInLabel].text() != "true") {
      return fail("namespace {} has no Secret {} with the label {}=true", ns_, reference.name,
                  kSecretOptInLabel);
    }
    const json::View value = (*secret)["data"][reference.key];
    if (!value && !optional)
      return fail("Secret {} has no key {}", reference.name, excerpt(reference.key));
    return decode_base64(value.text()).transform([](const std::string& text) {
      return std::string(trim(text));
    });
  }

  kube::Client& client_;
  const std::string& ns_;
  const std::stop_token& stop_;
};

Result<> add_authorization(const api::PrometheusSpec& spec, const SecretReader& secrets,
                           sources::Endpoint& endpoint) {
  if (spec.basic_auth) {
    const std::string username =
        NA_TRY(secrets.read("basicAuth.username", spec.basic_auth->username));
    const std::string password =
        NA_TRY(secrets.read("basicAuth.password", spec.basic_auth->password));
    endpoint.secrets = {encode_base64(username + ':' + password), password, username};
    endpoint.headers["Authorization"] = "Basic " + endpoint.secrets.front();
    return {};
  }
  std::string token = NA_TRY(secrets.read("auth", spec.auth));
  if (lower_case(token).starts_with("bearer ")) token = std::string(trim(token.substr(7)));
  if (token.empty()) return {};
  endpoint.secrets = {token};
  endpoint.headers["Authorization"] = "Bearer " + token;
  return {};
}

}  // namespace

Result<> check_prometheus(const api::PrometheusSpec& spec, const Options& options) {
  const auto field = [](std::string_view name) { return fmt::format("{}.{}", kPath, name); };
  NA_TRY(within(field("url"), check_url(spec.url, options)));
  NA_TRY(within(field("headers"), check_headers(spec.headers)));
  NA_TRY(check_use_of_identity(spec, options));
  if (spec.auth && spec.basic_auth)
    return fail("{}: cannot be set beside auth", field("basicAuth"));
  const sources::Dialect dialect = dialect_of(spec);
  for (const auto& [name, value] : dialect.matchers) {
    NA_TRY(within(field("matchers"), check_label_name(name)));
  }
  for (const std::string& name : {dialect.ns, dialect.pod, dialect.container, dialect.cluster}) {
    NA_TRY(within(field("labelNames"), check_label_name(name)));
  }
  return {};
}

sources::PrometheusReader::Options reader_options(const api::ValidSpec& spec) {
  const api::PrometheusSpec& source = *spec.prometheus;
  sources::PrometheusReader::Options options{
      .resources = spec.settings->collected,
      .dialect = dialect_of(source),
      .own_query = source.query,
      .own_query_is_instant =
          spec.has_own_query() && source.query_type == api::QueryType::kInstant};
  options.step = source.step.value_or(options.step);
  options.lookback = std::min(options.lookback, source.lookback.value_or(options.lookback));
  options.window = source.window.value_or(std::max<Duration>(2 * options.step, 1min));
  options.window_is_chosen = source.window.has_value();
  options.delay = source.delay;
  // A chunk is sized for 100,000 from the pods that exist, but history may hold many more.
  options.most_points = 400'000;
  return options;
}

Result<sources::Endpoint> resolve_endpoint(const api::PrometheusSpec& spec, const std::string& ns,
                                           kube::Client& client, const std::stop_token& stop) {
  const SecretReader secrets(client, ns, stop);
  sources::Endpoint endpoint;
  endpoint.url = NA_TRY(http::Url::parse(spec.url));
  endpoint.headers = spec.headers;
  NA_TRY(add_authorization(spec, secrets, endpoint));
  const api::TlsSpec tls = spec.tls.value_or(api::TlsSpec{});
  endpoint.tls.ca = NA_TRY(secrets.read("tls.ca", tls.ca));
  endpoint.tls.certificate = NA_TRY(secrets.read("tls.cert", tls.cert));
  endpoint.tls.key = NA_TRY(secrets.read("tls.key", tls.key));
  return endpoint;
}

}  // namespace na::controllers
