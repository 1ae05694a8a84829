#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "api/core/placement.h"
#include "kube/client.h"

namespace na::controllers {

struct Context;

inline constexpr kube::Kind kCapacityBuffers{"/apis/autoscaling.x-k8s.io/v1beta1",
                                             "capacitybuffers"};
inline constexpr kube::Kind kPodTemplates{"/api/v1", "podtemplates"};

/// Holds room for the replacements of pods that are about to be evicted: by a CapacityBuffer where
/// a node autoscaler says when that has its room, and otherwise by a placeholder pod. All of it is
/// in the operator's namespace. Safe to share between threads.
class HeldRoom {
 public:
  explicit HeldRoom(Context& context) : context_(context) {}

  static std::string name_for(std::string_view pod_uid);

  /// Whether the room is there. `describe` is called if it has yet to be asked for. Call it only
  /// for a pod that an autoscaler's cached status names, or the room is released again.
  Result<bool> hold(const std::string& name, const std::string& away_from,
                    const std::function<Result<api::RoomForMove>()>& describe,
                    const std::stop_token& stop);

  /// Deletes all that no move in a status still needs, whichever leader made it.
  void release_unused(const std::stop_token& stop);

 private:
  /// Unset if buffers are of no use here.
  Result<std::optional<bool>> hold_by_buffer(
      const std::string& name, const std::function<Result<api::RoomForMove>()>& describe,
      const std::stop_token& stop);
  Result<bool> nodes_are_starting();
  Result<> release_buffers(const std::function<bool(const std::string&)>& is_needed,
                           const std::stop_token& stop);
  Result<> delete_buffer(const std::string& name, const std::stop_token& stop);

  Context& context_;
  std::mutex mutex_;
  // Uptimes.
  std::map<std::string, Duration> buffers_;  ///< When each was made, or found.
  Duration no_buffers_until_{};
  Duration list_buffers_at_{};
  Duration nodes_starting_until_{};
};

}  // namespace na::controllers
