#pragma once

#include <memory>
#include <stop_token>
#include <string>

#include "base/result.h"
#include "base/time.h"
#include "kube/config.h"

namespace na::kube {

struct Credential {
  std::string authorization;  ///< The header's value, or empty.
  std::string certificate;
  std::string key;
  Instant renew_at = Instant::max();
};

/// A user's current credential: files are read again every minute, and a plugin is run again
/// shortly before its answer expires. Clients with the same plugin share its answer, so that a
/// person logs in once. Safe to share between threads.
class Credentials {
 public:
  explicit Credentials(User user);

  Result<Credential> get(Instant now, const std::stop_token& stop = {});

  /// After a 401: the next `get` starts afresh.
  void forget();

 private:
  struct Cache;
  static std::shared_ptr<Cache> cache_for(const User& user);

  User user_;
  std::shared_ptr<Cache> cache_;
};

}  // namespace na::kube
