#pragma once

#include "estimate/workload_usage.h"
#include "model/stored_state.h"
#include "sizing/event_history.h"

namespace na::engine {

/// How much of a decision will be carried out. All of it is worked out in any case.
enum class Mode : std::uint8_t {
  kFull,
  kInPlaceOnly,    ///< New pods' sizes and rollouts stay as they are.
  kPaused,         ///< Nothing changes.
  kRecommendOnly,  ///< Nothing changes, and new pods are left as their template has them.
};

constexpr bool resizes_pods(Mode mode) { return mode == Mode::kFull || mode == Mode::kInPlaceOnly; }

/// What the caller knows of one workload, from the real cluster or the simulated one.
struct ClusterState {
  model::Target target;
  model::ResizeSupport support;
  Mode mode = Mode::kFull;
  model::StoredState stored;  ///< As last written.
  /// Whether that has been read back from the API server, so that the webhook has it too.
  bool stored_is_published = true;
  std::string creation_failure;  ///< Why pods with the stored sizes could not start, if so.
  bool may_evict = false;        ///< See moves::MoveInput.
  bool may_patch_hpas = false;
  bool cuts_paused = false;
};

/// All that one decision is made from. It refers to nothing that can change, so it may be kept,
/// printed, compared, and decided on without any lock.
struct Snapshot {
  using ContainerEstimates = model::PerResource<std::optional<estimate::UsageEstimate>>;

  ClusterState cluster;
  std::shared_ptr<const model::Settings> settings;
  /// For each of the target's pods, for each of its containers.
  std::vector<std::vector<ContainerEstimates>> estimates;
  std::vector<estimate::SeriesSummary> series;
  sizing::EventHistory events;
  bool may_shrink_unschedulable = true;  ///< False if that has just been tried.
  horizontal::LoadOutlook load;
  std::optional<estimate::RunsOutlook> runs;  ///< Set if its pods run to completion.
  std::optional<model::WindowEffect> window;
};

}  // namespace na::engine
