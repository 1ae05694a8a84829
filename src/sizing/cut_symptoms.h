#pragma once

// The signs that a cut has done harm, and whether pods that were not cut show them too.

#include "history/latest_pressure.h"
#include "model/workload.h"

namespace na::sizing {

enum class Symptom : std::uint8_t { kUnready, kRestart, kThrottling, kStall, kHealthCheck };

/// One cut to one resource of one container, while its effect is watched.
struct WatchedCut {
  std::uint64_t pod = 0;  ///< The `stable_hash` of its UID.
  std::string container;
  model::Resource resource{};
  model::Size from;
  model::Amount to = 0;  ///< The request.
  Instant at;            ///< When it came into force, or an unrelated incident ended.

  // How the pod stood then.
  std::optional<Duration> readiness_changed_after;
  std::int32_t restarts = 0;
  history::Pressure pressure;
  bool was_flapping = false;

  bool is_canary = false;
  bool harmful = false;
  std::optional<Instant> suspect_since;
  Symptom suspected{};
  Instant made_at = at;
};

/// "turned unready".
std::string_view in_words(Symptom symptom);

/// What a workload shows now.
struct Vitals {
  const model::Target& target;
  const history::LatestPressure& pressure;
  Instant now;
};

/// What is wrong with the pod that was not before the cut.
std::optional<Symptom> symptom_of(const WatchedCut& cut, const model::Pod& pod,
                                  const Vitals& vitals);

/// Whether a pod without the cut has it about as badly as `pod`, since that time. Nothing if it
/// cannot tell.
std::optional<bool> shows_too(Symptom symptom, const WatchedCut& cut, const model::Pod& pod,
                              const model::Pod& sibling, const Vitals& vitals);

}  // namespace na::sizing
