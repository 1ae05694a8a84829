#include "sandbox/host.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/aws.h"
#include "support/aws.h"
#include "support/now.h"

namespace na::test {
namespace {

/// A server that records each request, and repeats the credentials of those that it refuses.
class PrometheusIdentity : public testing::Test {
 protected:
  std::string url(std::string_view path = "/workspaces/ws-1") const {
    return fmt::format("http://127.0.0.1:{}{}", server_.port(), path);
  }

  Result<sources::Streams> ask(sources::Endpoint endpoint) {
    return sources::PrometheusApi(
               sources::direct_transport({http_, listed}, std::move(endpoint), {}))
        .instant(R"(up{job=~"a b|c+"})", kNow);
  }

  Result<sources::Streams> ask_as(std::shared_ptr<sources::Identity> identity) {
    return ask({.url = must(http::Url::parse(url())), .identity = std::move(identity)});
  }

  std::shared_ptr<sources::Identity> aws_with(std::map<std::string, std::string> chosen) const {
    return sources::aws_identity(
        "eu-west-1", [all = aws.variables(std::move(chosen))](const char* name) {
          return all.at(name).empty() ? std::nullopt : std::optional(all.at(name));
        });
  }

  std::string token_file(std::string_view token) const {
    must(write_file(files / "token", token));
    return files / "token";
  }

  std::vector<http::Incoming> seen() const {
    const std::scoped_lock lock(mutex_);
    return seen_;
  }

  std::string last(const std::string& header) const { return seen().back().headers[header]; }

  FakeAws aws;
  sandbox::Scratch files;
  std::vector<sources::ListedServer> listed;

 private:
  http::Response answer(http::Incoming request) {
    const std::scoped_lock lock(mutex_);
    seen_.push_back(request);
    if (request.path.starts_with("/moved/"))
      return {307, "", {{"Location", url("/other/api/v1/query")}}};
    if (request.headers["authorization"].contains("expired"))
      return {401, R"({"error":{"code":401,"message":"refused Bearer expired\/1"}})"};
    return {200, R"({"status":"success","data":{"result":[]}})"};
  }

  mutable std::mutex mutex_;
  std::vector<http::Incoming> seen_;
  http::Client http_;
  http::Server server_ =
      must(http::Server::start({}, std::bind_front(&PrometheusIdentity::answer, this)));
};

TEST_F(PrometheusIdentity, SignsWithTheFirstAwsSourceThatIsSetUp) {
  std::map<std::string, std::string> chosen{
      {"AWS_CONTAINER_CREDENTIALS_FULL_URI", aws.url() + "/v1/credentials"},
      {"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", token_file("pod-token\n")}};
  must(ask_as(aws_with(chosen)));
  EXPECT_EQ(FakeAws::signer_of(seen().back()), "AGENT1");

  chosen.insert({{"AWS_WEB_IDENTITY_TOKEN_FILE", files / "token"},
                 {"AWS_ROLE_ARN", std::string(FakeAws::kRole)}});
  must(ask_as(aws_with(chosen)));
  EXPECT_EQ(FakeAws::signer_of(seen().back()), "STS2");

  chosen.insert({{"AWS_ACCESS_KEY_ID", "OWN"},
                 {"AWS_SECRET_ACCESS_KEY", "secret-of-OWN"},
                 {"AWS_SESSION_TOKEN", "session/OWN="}});
  must(ask_as(aws_with(chosen)));
  EXPECT_EQ(FakeAws::signer_of(seen().back()), "OWN");

  chosen["AWS_SECRET_ACCESS_KEY"] = "mistyped";
  must(ask_as(aws_with(chosen)));
  EXPECT_EQ(FakeAws::signer_of(seen().back()), "");
}

TEST_F(PrometheusIdentity, RenewsAwsKeysEarlyAndKeepsThemWhileStsFails) {
  const auto identity = aws_with({{"AWS_WEB_IDENTITY_TOKEN_FILE", token_file("pod-token")},
                                  {"AWS_ROLE_ARN", std::string(FakeAws::kRole)}});
  aws.set_expiry(kNow + 1h);
  EXPECT_EQ(must(identity->credential(kNow)).token, "session/STS1=");
  EXPECT_EQ(must(identity->credential(kNow + 54min)).token, "session/STS1=");
  aws.set_expiry(kNow + 2h);
  EXPECT_EQ(must(identity->credential(kNow + 56min)).token, "session/STS2=");

  token_file("revoked-token");
  EXPECT_EQ(must(identity->credential(kNow + 119min)).token, "session/STS2=");
  const auto expired = identity->credential(kNow + 2h);
  EXPECT_EQ(
      error_of(expired),
      "AWS web identity: STS answered HTTP 400: InvalidIdentityToken: cannot verify [redacted]");
  token_file("pod-token");
  EXPECT_FALSE(identity->credential(kNow + 2h + 1s)) << "it pauses between attempts";
  EXPECT_EQ(must(identity->credential(kNow + 2h + 10s)).token, "session/STS3=");
}

TEST_F(PrometheusIdentity, AHalfSetUpAwsSourceIsNamed) {
  const auto problem = [&](std::map<std::string, std::string> chosen) {
    return error_of(ask_as(aws_with(std::move(chosen))));
  };
  EXPECT_THAT(problem({{"AWS_ACCESS_KEY_ID", "OWN"}}),
              HasSubstr("AWS_SECRET_ACCESS_KEY is not set"));
  EXPECT_THAT(problem({{"AWS_WEB_IDENTITY_TOKEN_FILE", token_file("pod-token")}}),
              HasSubstr("AWS_ROLE_ARN is not set"));
  EXPECT_THAT(problem({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", aws.url() + "/v1/credentials"}}),
              HasSubstr("HTTP 400: no such service account"));
  // libcurl would resolve this name to the agent on loopback.
  const std::string by_name = "http://agent.localhost" + aws.url().substr(aws.url().rfind(':'));
  EXPECT_THAT(problem({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", by_name + "/v1/credentials"},
                       {"AWS_CONTAINER_AUTHORIZATION_TOKEN", "pod-token"}}),
              HasSubstr("must be https"));
  EXPECT_EQ(aws.issued(), 0);
  EXPECT_TRUE(seen().empty());
}

TEST_F(PrometheusIdentity, ATokenFileIsReadAgainAfterAMinuteOrARefusal) {
  const auto timed = sources::token_from_file(token_file("Bearer old\n"));
  EXPECT_EQ(must(timed->credential(kNow)).token, "old");
  token_file("expired/1");
  EXPECT_EQ(must(timed->credential(kNow + 59s)).token, "old");
  EXPECT_EQ(must(timed->credential(kNow + 1min)).token, "expired/1");

  EXPECT_EQ(error_of(ask_as(sources::token_from_file(files / "token"))),
            "HTTP 401: refused Bearer [redacted]");
  EXPECT_EQ(seen().size(), 1) << "the same token is not tried twice";
  const auto refused = sources::token_from_file(files / "token");
  must(refused->credential(wall_clock()));
  token_file("new");
  must(ask_as(refused));
  EXPECT_EQ(last("authorization"), "Bearer new");
}

TEST_F(PrometheusIdentity, ATokenCommandRunsAgainAfterARefusal) {
  const auto identity = sources::token_from_command(fmt::format(
      "echo >> {0}; test $(wc -l < {0}) = 1 && echo expired/1 || echo fresh-$(wc -l < {0})",
      files / "runs"));
  must(ask_as(identity));
  must(ask_as(identity));
  EXPECT_EQ(last("authorization"), "Bearer fresh-2");
  EXPECT_THAT(error_of(ask_as(sources::token_from_command("exit 3"))), HasSubstr("exited with 3"));
  EXPECT_EQ(error_of(ask_as(sources::token_from_command("echo hello; echo s3cret"))),
            "the token command: there are several lines, where only a token should be");
}

TEST_F(PrometheusIdentity, TheOperatorsGoesOnlyToExactlyAListedUrl) {
  for (const char* path : {"/team", "/moved"})
    listed.push_back(must(sources::ListedServer::parse(
        fmt::format("url={},tenant=prod,token-file={}", url(path), token_file("own")))));
  const auto sent_to = [&](const std::string& text, http::Headers headers = {},
                           http::Tls tls = {}) {
    must(ask({must(http::Url::parse(text)), std::move(headers), std::move(tls)}));
    return last("authorization");
  };
  EXPECT_EQ(sent_to(url("/team/")), "Bearer own");
  EXPECT_EQ(last("x-scope-orgid"), "prod");
  for (const char* path :
       {"", "/team-b", "/team/below", "/team/../other", "/team;x", "/TEAM", "//team"})
    EXPECT_EQ(sent_to(url(path)), "") << path;
  EXPECT_EQ(sent_to("http://localhost" + url("/team").substr(url().rfind(':'))), "");
  EXPECT_EQ(sent_to(url("/team"), {{"X-Forwarded-Host", "other"}}), "");
  EXPECT_EQ(sent_to(url("/team"), {}, {.ca = "the author's"}), "");
  EXPECT_EQ(sent_to(url("/team"), {{"Authorization", "Bearer authors"}}), "Bearer authors");

  EXPECT_THAT(error_of(ask({must(http::Url::parse(url("/moved")))})),
              HasSubstr("redirects are not followed"));
  EXPECT_EQ(seen().back().path, "/moved/api/v1/query");
}

TEST(ListedServer, ErrorsNameTheCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"https://a.invalid", "each part must be url="},
           {"url=https://a.invalid", "needs token-file or sigv4-region"},
           {"url=https://*.a.invalid,token-file=t", "without a wildcard"},
           {"url=http://127.a.invalid,token-file=t", "must be https"},
           {"url=https://a.invalid,url=https://b.invalid", "url is given twice"},
           {"url=https://a.invalid,sigv4-region=eu-west-1:s3", "is not an AWS region"},
           {"url=https://a.invalid,sigv4-region=eu-west-1,token-file=t", "cannot be set beside"}}) {
    EXPECT_THAT(error_of(sources::ListedServer::parse(text)), HasSubstr(cause));
  }
}

TEST(AwsRegion, IsReadOnlyFromAmazonsOwnHosts) {
  const auto region = [](const char* host) { return sources::aws_region_of({.host = host}); };
  EXPECT_EQ(region("aps-workspaces.eu-west-1.amazonaws.com"), "eu-west-1");
  EXPECT_EQ(region("vpce-1.aps-workspaces.us-east-2.vpce.amazonaws.com"), "us-east-2");
  EXPECT_FALSE(region("aps-workspaces.eu-west-1.amazonaws.com.a.invalid"));
  EXPECT_FALSE(region("aps-workspaces.s3.amazonaws.com"));
}

}  // namespace
}  // namespace na::test
