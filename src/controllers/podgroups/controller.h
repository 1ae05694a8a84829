#pragma once

#include <map>
#include <span>
#include <stop_token>
#include <string>

#include "api/crd/gated_group.h"
#include "controllers/context.h"
#include "kube/informer.h"
#include "podgroups/readiness.h"

namespace na::controllers {

inline constexpr kube::Kind kGatedGroups{"/apis/autoscaling.plural.sh/v1alpha1", "gatedpodgroups"};

/// Lifts our gate from the members of each GatedPodGroup that is ready, or is gone.
class GateController {
 public:
  explicit GateController(Context& context);

  /// Call it from one thread, with the cluster synced.
  void tick(std::span<const podgroups::PodPointer> pods, const std::stop_token& stop);

  /// Null if there is none.
  std::shared_ptr<const model::GroupSpec> group(const podgroups::GroupName& name) const;

 private:
  using Members = std::span<const model::Pod* const>;
  struct Said {
    api::GatedGroupStatus status;
    std::string uid;
    std::string message;  ///< In the last Event.
    Instant announced_at;
    Instant retry_at;
  };
  struct Attempt {
    std::string version;  ///< The pod's, so that a cache that lags causes no second patch.
    Instant retry_at;
  };

  void serve(const api::GatedGroup& group, Members members, Instant now,
             const std::stop_token& stop);
  void report(const api::GatedGroup& group, api::GatedGroupStatus status, Instant now,
              const std::stop_token& stop);
  void release_strays(const podgroups::GroupName& name, Members members, Instant now,
                      const std::stop_token& stop);
  bool lift(const model::Pod& pod, Instant now, const std::stop_token& stop);

  Context& context_;
  kube::Informer<api::GatedGroup> groups_;
  std::map<podgroups::GroupName, Said> known_;
  std::map<std::string, Attempt> attempts_;  ///< By the pod's UID.
};

}  // namespace na::controllers
