#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/settings.h"
#include "model/stored_state.h"
#include "model/workload.h"
#include "sizing/pod_plan.h"

namespace na::new_pods {

struct NewPods {
  /// A rule that keeps new pods from the size that they should have.
  struct Bound {
    model::Reason reason{};
    std::string name;
    std::string container;
    model::Resource resource{};
  };

  model::NewPodSizes sizes;
  std::optional<Bound> bound;
};

/// Only a rollout of ours is watched and undone, so only there may a pod have to wait for a node.
enum class Watched : std::uint8_t { kNo, kYes };

/// The sizes for pods created from now on: those of the running pods' replacements, shaped from the
/// template. Where no pod proposes a size, `stored.new_pods` stands. `stored` has the present
/// baselines.
NewPods size_new_pods(const model::Target& target, const sizing::Plan& plan,
                      const model::Settings& settings, const model::StoredState& stored,
                      Watched watched, Instant now);

/// For each entry of `sizes`, what the running pods without this restart stamp have: the largest
/// of them, where they differ.
model::NewPodSizes as_running(const model::NewPodSizes& sizes, const model::Target& target,
                              const std::string& other_than_stamp);

/// Whether the same entries are in both, with sizes no more than `tolerance` apart.
bool alike(const model::NewPodSizes& a, const model::NewPodSizes& b, double tolerance);

}  // namespace na::new_pods
