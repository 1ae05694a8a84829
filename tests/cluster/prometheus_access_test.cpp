#include "base/system.h"
#include "base/text.h"
#include "cluster/prometheus_fixture.h"

namespace na::test {
namespace {

class PrometheusAccess : public PrometheusTest {
 protected:
  void SetUp() override {
    PrometheusTest::SetUp();
    record(pods().at(0).name, {500, mebibytes(200)}, 80min);
  }

  void put_secret(const api::Labels& data, bool opted_in = true) const {
    json::Value secret{{"apiVersion", "v1"}, {"kind", "Secret"}, {"metadata", {{"name", "login"}}}};
    for (const auto& [key, value] : data) secret["data"][key] = encode_base64(value);
    if (opted_in) secret["metadata"]["labels"]["autoscaling.plural.sh/prometheus-auth"] = "true";
    apply(secret.dump());
  }
};

TEST_F(PrometheusAccess, ASecretIsSentOnlyIfItOptsIn) {
  put_secret({{"token", "s3cret\n"}}, false);
  start_operator();
  autoscale_from(proxy_url(), "lookback: 1h, auth: {name: login, key: token}");
  EVENTUALLY(
      condition("MetricsReady").message.contains("autoscaling.plural.sh/prometheus-auth=true"));
  EXPECT_TRUE(requests().empty());
  put_secret({{"token", "s3cret\n"}});
  EVENTUALLY(in_force().cpu.request == 600);
  EXPECT_EQ(requests().back().headers.at("authorization"), "Bearer s3cret");
}

TEST_F(PrometheusAccess, ASecretsNameCannotLeaveItsNamespace) {
  put_secret({{"token", "s3cret"}});
  start_operator();
  autoscale_from(proxy_url(),
                 fmt::format("auth: {{name: ../../{}/secrets/login, key: token}}", ns));
  EVENTUALLY(condition("MetricsReady").message.contains("is not a Secret's name"));
  EXPECT_TRUE(requests().empty());
}

TEST_F(PrometheusAccess, AnEchoedTokenReachesNoStatusEventOrLog) {
  put_secret({{"token", "Bearer s3cret"}});
  meddle([](const http::Incoming& request, http::Response& response) {
    const std::string sent = request.headers.at("authorization");
    if (sent != "Bearer rotated")
      response = {401, fmt::format(R"({{"status":"error","error":"bad {}"}})", sent)};
  });
  start_operator({"-v"});
  autoscale_from(proxy_url(), "lookback: 1h, auth: {name: login, key: token}");
  EVENTUALLY(events().contains("bad Bearer [redacted]"));
  EXPECT_THAT(kubectl({"get", "nas,events", "-o=json"}) + must(read_file(running->log)),
              Not(HasSubstr("s3cret")));
  put_secret({{"token", "rotated"}});
  EVENTUALLY(in_force().cpu.request == 600);
}

TEST_F(PrometheusAccess, TakesACaAClientCertificateBasicAuthATenantAndAPrefix) {
  const sandbox::ControlPlane& plane = box().plane();
  start_proxy({.certificate = plane.serving().certificate,
               .key = plane.serving().key,
               .client_ca = plane.authority().certificate});
  put_secret({{"user", "alice"},
              {"password", "open sesame"},
              {"ca", must(read_file(plane.authority().certificate))},
              {"cert", must(read_file(plane.serving().certificate))},
              {"key", must(read_file(plane.serving().key))}});
  start_operator();
  autoscale_from(proxy_url("https"));
  EVENTUALLY(condition("MetricsReady").message.contains("certificate"));
  autoscale_from(proxy_url("https") + "/prometheus/",
                 R"(lookback: 1h, headers: {X-Scope-OrgID: shop},
      basicAuth: {username: {name: login, key: user}, password: {name: login, key: password}},
      tls: {ca: {name: login, key: ca}, cert: {name: login, key: cert}, key: {name: login, key: key}})");
  EVENTUALLY(in_force().cpu.request == 600);
  const std::vector<http::Incoming> all = requests();
  EXPECT_TRUE(std::ranges::contains(all, "/prometheus/api/v1/query_range", &http::Incoming::path));
  for (const http::Incoming& request : all) {
    EXPECT_TRUE(request.path.starts_with("/prometheus/api/v1/")) << request.path;
    EXPECT_EQ(request.headers.at("x-scope-orgid"), "shop");
    EXPECT_EQ(request.headers.at("authorization"), "Basic YWxpY2U6b3BlbiBzZXNhbWU=");
  }
}

TEST_F(PrometheusAccess, UrlsAreHeldToTheAllowListAndRedirectsAreNotFollowed) {
  meddle([target = prometheus->url()](const http::Incoming& request, http::Response& response) {
    response = {307, "", {{"Location", target + request.path}}};
  });
  start_operator({"--allowed-prometheus-urls=" + proxy_url()});
  autoscale_from(prometheus->url());
  EVENTUALLY(condition("Ready").message.contains("--allowed-prometheus-urls"));
  autoscale_from(proxy_url());
  EVENTUALLY(condition("Ready").message.contains("redirects are not followed"));
  EXPECT_EQ(status().last_metrics_count, 0);
}

}  // namespace
}  // namespace na::test
