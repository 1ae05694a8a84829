#include "sources/prometheus/aws.h"

#include <algorithm>

#include "base/process.h"
#include "base/text.h"
#include "json/view.h"
#include "sources/prometheus/errors.h"

namespace na::sources {
namespace {

/// The text of the first element of this name. STS's values hold nothing that XML escapes.
std::string xml_element(std::string_view xml, std::string_view name) {
  const std::string open = fmt::format("<{}>", name);
  const size_t at = xml.find(open);
  if (at == std::string_view::npos) return "";
  xml.remove_prefix(at + open.size());
  return std::string(trim(xml.substr(0, xml.find('<'))));
}

/// Where Amazon's SDKs will send a pod's token without TLS.
bool is_credential_agent(const http::Url& url) {
  return url.is_loopback() || url.host == "169.254.170.23" || url.host == "[fd00:ec2::23]" ||
         url.host == "169.254.170.2";
}

/// One attempt to get credentials.
class AwsLogin {
 public:
  AwsLogin(const std::string& region, const Variables& variables, Instant now,
           const std::stop_token& stop)
      : region_(region), variables_(variables), now_(now), stop_(stop) {}

  /// A source that is set up and fails is an error: the next one would be another identity.
  Result<Identity::Credential> run() const {
    if (variables_("AWS_ACCESS_KEY_ID")) return within("AWS_ACCESS_KEY_ID", from_variables());
    if (const auto file = variables_("AWS_WEB_IDENTITY_TOKEN_FILE"))
      return within("AWS web identity", from_web_identity(*file));
    if (const auto uri = variables_("AWS_CONTAINER_CREDENTIALS_FULL_URI"))
      return within("AWS_CONTAINER_CREDENTIALS_FULL_URI", from_container_endpoint(*uri));
    return within(
        "no AWS keys, web identity or pod identity are set, and `aws configure "
        "export-credentials` failed",
        from_cli());
  }

 private:
  std::string variable(const char* name) const { return variables_(name).value_or(""); }

  Result<Identity::Credential> keys(std::string access_key, std::string secret_key,
                                    std::string token, std::string_view expiry) const {
    if (access_key.empty() || secret_key.empty()) return fail("there is no access key and secret");
    Identity::Credential credential{
        std::move(token),
        http::AwsSigning{region_, "aps", std::move(access_key), std::move(secret_key)}};
    if (expiry.empty()) return credential;
    credential.expires_at = NA_TRY(parse_rfc3339(expiry));
    // An agent hands out the same keys until shortly before they expire.
    credential.renew_at = std::max<Instant>(credential.expires_at - 5min, now_ + 30s);
    return credential;
  }

  Result<Identity::Credential> keys_in_json(std::string_view text,
                                            std::string_view token_field) const {
    const auto answer = json::Document::parse(text);
    if (!answer) return fail("the answer is not JSON");
    return keys((*answer)["AccessKeyId"].string(), (*answer)["SecretAccessKey"].string(),
                (*answer)[token_field].string(), (*answer)["Expiration"].text());
  }

  Result<Identity::Credential> from_variables() const {
    if (!variables_("AWS_SECRET_ACCESS_KEY")) return fail("AWS_SECRET_ACCESS_KEY is not set");
    return keys(variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"),
                variable("AWS_SESSION_TOKEN"), "");
  }

  Result<http::Url> sts_url() const {
    for (const char* name : {"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"}) {
      if (const auto url = variables_(name)) return within(name, http::Url::parse(*url));
    }
    // The pod's own region is the one that a private cluster has an endpoint for.
    const std::string region =
        NA_TRY(within("AWS_REGION", parse_aws_region(variables_("AWS_REGION").value_or(region_))));
    return http::Url::parse(fmt::format("https://sts.{}.amazonaws.com{}", region,
                                        region.starts_with("cn-") ? ".cn" : ""));
  }

  Result<Identity::Credential> from_web_identity(const std::string& token_file) const {
    if (!variables_("AWS_ROLE_ARN")) return fail("AWS_ROLE_ARN is not set");
    const std::string token(trim(NA_TRY(read_file(token_file))));
    const http::Url url = NA_TRY(sts_url());
    const http::Request request{
        .method = "POST",
        .url = url.text() + '/',
        .headers = {{"Content-Type", "application/x-www-form-urlencoded"}},
        .body = http::encode(
            {{"Action", "AssumeRoleWithWebIdentity"},
             {"Version", "2011-06-15"},
             {"RoleArn", variable("AWS_ROLE_ARN")},
             {"RoleSessionName", variables_("AWS_ROLE_SESSION_NAME").value_or("neural-autoscaler")},
             {"WebIdentityToken", token}}),
        .proxy = url.is_loopback() ? std::optional<std::string>("") : std::nullopt};
    const http::Response reply = NA_TRY(http::Client().send(request, stop_));
    const auto field = std::bind_front(xml_element, std::string_view(reply.body));
    if (!reply.ok()) {
      return fail("STS answered HTTP {}: {}", reply.status,
                  redact(field("Code") + ": " + field("Message"), {token}));
    }
    return keys(field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken"),
                field("Expiration"));
  }

  Result<Identity::Credential> from_container_endpoint(const std::string& uri) const {
    const http::Url url = NA_TRY(http::Url::parse(uri));
    if (url.scheme != "https" && !is_credential_agent(url))
      return fail("must be https, loopback or the address of Amazon's agent");
    std::string token = variable("AWS_CONTAINER_AUTHORIZATION_TOKEN");
    if (const auto file = variables_("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"))
      token = trim(NA_TRY(read_file(*file)));
    http::Request request{.url = uri, .proxy = ""};
    if (!token.empty()) request.headers["Authorization"] = token;
    const http::Response reply = NA_TRY(http::Client().send(request, stop_));
    if (!reply.ok()) return fail("HTTP {}: {}", reply.status, redact(trim(reply.body), {token}));
    return keys_in_json(reply.body, "Token");
  }

  Result<Identity::Credential> from_cli() const {
    const Command command{{"aws", "configure", "export-credentials", "--format", "process"}};
    return keys_in_json(NA_TRY(run_login(command, true, stop_)), "SessionToken");
  }

  const std::string& region_;
  const Variables& variables_;
  Instant now_;
  const std::stop_token& stop_;
};

}  // namespace

std::optional<std::string> aws_region_of(const http::Url& url) {
  const auto is_domain = [&](const char* suffix) { return url.host.ends_with(suffix); };
  if (std::ranges::none_of(std::array{".amazonaws.com", ".amazonaws.com.cn", ".api.aws"},
                           is_domain))
    return std::nullopt;
  const std::vector<std::string_view> labels = split(url.host, '.');
  for (size_t i = 0; i + 1 < labels.size(); ++i) {
    if (labels[i] != "aps-workspaces" && labels[i] != "aps-workspaces-fips") continue;
    if (auto region = parse_aws_region(std::string(labels[i + 1]))) return *std::move(region);
  }
  return std::nullopt;
}

Result<std::string> parse_aws_region(const std::string& text) {
  const auto is_allowed = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '-';
  };
  if (text.contains('-') && std::ranges::all_of(text, is_allowed) && text.back() >= '0' &&
      text.back() <= '9')
    return text;
  return fail("{} is not an AWS region such as eu-west-1", excerpt(text));
}

std::shared_ptr<Identity> aws_identity(std::string region, Variables variables) {
  return std::make_shared<Identity>([in = std::move(region), from = std::move(variables)](
                                        Instant now, const std::stop_token& stop) {
    return AwsLogin(in, from, now, stop).run();
  });
}

}  // namespace na::sources
