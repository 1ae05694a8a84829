#include "scan/openshift.h"

#include "sources/prometheus/identity.h"

namespace na::scan {
namespace {

std::shared_ptr<sources::Identity> kubeconfig_token(const kube::User& user) {
  return std::make_shared<sources::Identity>(
      [credentials = std::make_shared<kube::Credentials>(user)](
          Instant now, const std::stop_token& stop) -> Result<sources::Identity::Credential> {
        constexpr std::string_view kScheme = "Bearer ";
        const kube::Credential own = NA_TRY(credentials->get(now, stop));
        if (!own.authorization.starts_with(kScheme))
          return fail("it needs a token, and your kubeconfig has none; run `oc login`");
        return sources::Identity::Credential{.token = own.authorization.substr(kScheme.size()),
                                             .renew_at = own.renew_at};
      });
}

/// Empty for the system's. A router has a public certificate, or else one of the cluster's own.
Result<std::string> route_authorities(const http::Url& url, kube::Client& kube,
                                      const kube::Config& config, http::Client& http) {
  http::Request probe{
      .url = url.text() + "/api", .proxy = "", .may_connect = std::not_fn(http::is_link_local)};
  if (http.send(probe)) return "";
  const auto published = kube.get(kube::Kind{"/api/v1", "configmaps"}.named(
      "openshift-config-managed", "default-ingress-cert"));
  probe.tls.ca = config.ca;
  if (published) probe.tls.ca += '\n' + (*published)["data"]["ca-bundle.crt"].string();
  NA_TRY(within(url.text(), http.send(probe)));
  return probe.tls.ca;
}

}  // namespace

Result<sources::Endpoint> openshift_route(const Service& service, kube::Client& kube,
                                          const kube::Config& config, http::Client& http) {
  const json::Document route = NA_TRY(within(
      "cannot read its Route", kube.get(kube::Kind{"/apis/route.openshift.io/v1", "routes"}.named(
                                   service.ns, service.name))));
  sources::Endpoint endpoint{.identity = kubeconfig_token(config.user)};
  endpoint.url = NA_TRY(
      within("its Route's host", http::Url::parse("https://" + route["spec"]["host"].string())));
  NA_TRY(endpoint.identity->credential(wall_clock()));
  endpoint.tls.ca = NA_TRY(route_authorities(endpoint.url, kube, config, http));
  return endpoint;
}

}  // namespace na::scan
