#include "kube/credentials.h"

#include <atomic>

#include "base/stoppable_lock.h"
#include "base/text.h"
#include "json/view.h"

namespace na::kube {
namespace {

constexpr Duration kRereadFilesAfter = 1min;
constexpr Duration kRenewBeforeExpiry = 10s;

std::string bearer(std::string_view token) {
  return trim(token).empty() ? "" : fmt::format("Bearer {}", trim(token));
}

Result<Credential> from_files(const User& user, Instant now) {
  Credential credential{.renew_at = now + kRereadFilesAfter};
  credential.authorization = bearer(NA_TRY(user.token.read()));
  credential.certificate = NA_TRY(user.certificate.read());
  credential.key = NA_TRY(user.key.read());
  if (credential.authorization.empty() && !user.username.empty()) {
    credential.authorization = "Basic " + encode_base64(user.username + ':' + user.password);
  }
  return credential;
}

Result<Credential> from_plugin(const ExecPlugin& plugin, const std::stop_token& stop) {
  const auto printed = run_login(plugin.command, plugin.interactive, stop);
  if (!printed && !plugin.install_hint.empty())
    return fail("{}. {}", printed.error().message, printable(plugin.install_hint));
  const json::Document answer = NA_TRY(json::Document::parse(NA_TRY(printed)));
  const json::View status = answer["status"];
  Credential credential{bearer(status["token"].text()), status["clientCertificateData"].string(),
                        status["clientKeyData"].string()};
  if (credential.authorization.empty() && credential.certificate.empty()) {
    return fail("printed neither a token nor a certificate");
  }
  if (const json::View expiry = status["expirationTimestamp"]) {
    credential.renew_at = NA_TRY(parse_rfc3339(expiry.text())) - kRenewBeforeExpiry;
  }
  return credential;
}

}  // namespace

struct Credentials::Cache {
  std::mutex mutex;  ///< Held while a plugin runs.
  std::optional<Credential> current;
  std::atomic<bool> refused = false;
};

std::shared_ptr<Credentials::Cache> Credentials::cache_for(const User& user) {
  auto cache = std::make_shared<Cache>();
  if (!user.exec) return cache;
  using Key = std::pair<std::vector<std::string>, std::map<std::string, std::string>>;
  static std::mutex mutex;
  static std::map<Key, std::weak_ptr<Cache>> in_use;
  const std::scoped_lock lock(mutex);
  std::weak_ptr<Cache>& shared =
      in_use[{user.exec->command.arguments, user.exec->command.variables}];
  if (auto present = shared.lock()) return present;
  shared = cache;
  return cache;
}

Credentials::Credentials(User user) : user_(std::move(user)), cache_(cache_for(user_)) {}

Result<Credential> Credentials::get(Instant now, const std::stop_token& stop) {
  const auto lock = NA_TRY(lock_unless_stopped(cache_->mutex, stop));
  std::optional<Credential>& current = cache_->current;
  if (cache_->refused) current.reset();
  if (!current || now >= current->renew_at) {
    current = NA_TRY(user_.exec ? within("credential plugin", from_plugin(*user_.exec, stop))
                                : from_files(user_, now));
    // Refusals that came during the login were of the credential before this one.
    cache_->refused = false;
  }
  return *current;
}

void Credentials::forget() { cache_->refused = true; }

}  // namespace na::kube
