#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/time.h"

namespace na::controllers {

/// A mutating webhook never hears whether a later step of admission refused the pod. It can only
/// see that a controller keeps asking and no pod appears. Then it lets the next attempts through
/// unchanged, and if those bring no pod either, our sizes were not the cause and it goes back to
/// them. Each replica does this for itself, with no need of a leader. Safe to share between
/// threads.
class CreationAttempts {
 public:
  /// Notes an attempt to create a pod of this owner. Times are uptimes; `last_pod_at` is when the
  /// watch last showed a new pod of it.
  bool may_size(const std::string& owner_uid, Duration last_pod_at, Duration now);

 private:
  struct State {
    Duration since{};  ///< Of the first attempt that no pod has followed.
    bool sized = true;
    Duration blamed_until{};  ///< An unsized pod appeared where sized ones did not.
  };

  std::mutex mutex_;
  std::unordered_map<std::string, State> owners_;
  size_t sweep_at_ = 0;
};

}  // namespace na::controllers
