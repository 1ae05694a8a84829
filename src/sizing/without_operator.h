#pragma once

#include "estimate/usage_by_day.h"
#include "model/reason.h"
#include "model/workload.h"

// Fixed sizes: what to write in a manifest, where nothing will raise it in time or take a cut back.
namespace na::sizing {

struct FixedSize {
  model::Size written;  ///< The template's.
  model::Size size;
  /// What decided it, if not usage.
  std::optional<model::Reason> held_by;
  /// See FixedNeed. It is the need's, so a larger size has at most this. Unset for a smaller one.
  std::optional<double> risk;
  int days = 0;

  bool changes() const { return size != written; }
  /// What to know before using it; empty if nothing.
  std::string note() const;
};

struct FixedSizeInput {
  const model::Target& target;
  const model::Container& container;  ///< Of one of its pods.
  model::Resource resource;
  estimate::FixedNeed need;
  bool oom_killed = false;
  /// The HPA's CPU utilisation targets will become absolute ones along with this size.
  bool converts_hpa = false;
};

/// It follows from usage and not from the size before it, so to apply it and ask again changes
/// nothing.
FixedSize fixed_size_of(const FixedSizeInput& in, const model::Settings& settings);

}  // namespace na::sizing
