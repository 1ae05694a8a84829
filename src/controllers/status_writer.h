#pragma once

#include <stop_token>
#include <string>

#include "kube/client.h"

namespace na::controllers {

/// One of our own objects.
struct StatusOwner {
  kube::Kind kind;
  std::string ns;  ///< Empty if it has none.
  std::string name;
  std::string uid;
};

/// Replaces an object's status with `encoded`, and returns its new resourceVersion. The UID keeps
/// the status from landing on a later object of the same name. A failure is logged, unless the
/// object has been deleted or we are stopping.
Result<std::string> write_status(kube::Client& client, const StatusOwner& owner,
                                 const std::string& encoded, const std::stop_token& stop);

}  // namespace na::controllers
