#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "base/text.h"
#include "http/server.h"
#include "support/results.h"

namespace na::test {

/// Amazon's side, on loopback: STS, the pod-identity agent, and a check of signatures that shares
/// no code with the one that makes them. The secret of the key K is "secret-of-K", and its session
/// token "session/K=".
class FakeAws {
 public:
  static constexpr std::string_view kRole = "arn:aws:iam::000000000000:role/reader";

  std::string url() const { return fmt::format("http://127.0.0.1:{}", server_.port()); }
  int issued() const { return issued_; }
  void set_expiry(Instant at) { expiry_ = at; }

  /// Every variable that chooses a source of credentials, cleared or led here, and then `chosen`.
  std::map<std::string, std::string> variables(std::map<std::string, std::string> chosen) const {
    chosen.insert({{"AWS_ENDPOINT_URL_STS", url()}, {"AWS_ENDPOINT_URL", url()}});
    for (const char* name :
         {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_PROFILE",
          "AWS_REGION", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME",
          "AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
          "AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", "PATH"}) {
      chosen.emplace(name, std::string_view(name) == "PATH" ? "/nonexistent" : "");
    }
    return chosen;
  }

  static std::string keys_as_json(const std::string& key, std::string_view token_field,
                                  Instant expiry) {
    return fmt::format(
        R"({{"Version":1,"AccessKeyId":"{0}","SecretAccessKey":"secret-of-{0}","{1}":"session/{0}=","Expiration":"{2}"}})",
        key, token_field, format_rfc3339(expiry));
  }

  /// The key that validly signed this for the service `aps` in eu-west-1, or else "".
  static std::string signer_of(const http::Incoming& request) {
    const auto header = [&](std::string_view name) {
      const auto found = request.headers.find(std::string(name));
      return found == request.headers.end() ? "" : found->second;
    };
    const std::string authorization = header("authorization");
    const auto part = [&](const std::string& name) {
      const size_t at = authorization.find(name + '=');
      if (at == std::string::npos) return std::string();
      return std::string(
          split(std::string_view(authorization).substr(at + name.size() + 1), ',').front());
    };
    const std::string credential = part("Credential");
    const std::string key = credential.substr(0, credential.find('/'));
    const std::string names = part("SignedHeaders");
    if (header("x-amz-security-token") != "session/" + key + '=' ||
        !names.contains("host;x-amz-date;x-amz-security-token"))
      return "";

    std::string canonical = fmt::format("{}\n{}\n\n", request.method, request.path);
    for (const std::string_view name : split(names, ';'))
      canonical += fmt::format("{}:{}\n", name, header(name));
    canonical += fmt::format("\n{}\n{}", names, hex(sha256(request.body)));
    const std::string scope = header("x-amz-date").substr(0, 8) + "/eu-west-1/aps/aws4_request";
    std::string secret = "AWS4secret-of-" + key;
    for (const std::string_view step : split(scope, '/')) secret = hmac(secret, step);
    const std::string signature =
        hex(hmac(secret, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", header("x-amz-date"), scope,
                                     hex(sha256(canonical)))));
    return signature == part("Signature") ? key : "";
  }

 private:
  using Digest = std::array<unsigned char, 32>;

  static std::string hex(const std::string& bytes) {
    return fmt::format("{:02x}",
                       fmt::join(std::vector<unsigned char>(bytes.begin(), bytes.end()), ""));
  }

  static std::string sha256(std::string_view text) {
    Digest digest{};
    EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
    return {digest.begin(), digest.end()};
  }

  static std::string hmac(const std::string& key, std::string_view text) {
    const std::vector<unsigned char> bytes(text.begin(), text.end());
    Digest digest{};
    HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes.data(), bytes.size(),
         digest.data(), nullptr);
    return {digest.begin(), digest.end()};
  }

  /// Both services take the token "pod-token".
  http::Response answer(http::Incoming request) {
    if (request.path == "/v1/credentials") {
      if (request.headers["authorization"] != "pod-token") return {400, "no such service account"};
      return {200, keys_as_json(fmt::format("AGENT{}", ++issued_), "Token", expiry_)};
    }
    http::Parameters& form = request.parameters;
    if (form["Action"] != "AssumeRoleWithWebIdentity" || form["Version"] != "2011-06-15" ||
        form["RoleArn"] != kRole || form["RoleSessionName"].empty() ||
        form["WebIdentityToken"] != "pod-token") {
      return {400,
              "<ErrorResponse><Error><Code>InvalidIdentityToken</Code><Message>cannot verify " +
                  form["WebIdentityToken"] + "</Message></Error></ErrorResponse>"};
    }
    return {
        200,
        fmt::format(
            "<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>\n"
            "<SessionToken>session/STS{0}=</SessionToken><SecretAccessKey>secret-of-STS{0}</"
            "SecretAccessKey>\n"
            "<Expiration>{1}</Expiration><AccessKeyId>STS{0}</AccessKeyId>\n"
            "</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>",
            ++issued_, format_rfc3339(expiry_))};
  }

  std::atomic<int> issued_ = 0;
  std::atomic<Instant> expiry_ = wall_clock() + 1h;
  http::Server server_ = must(http::Server::start({}, std::bind_front(&FakeAws::answer, this)));
};

}  // namespace na::test
