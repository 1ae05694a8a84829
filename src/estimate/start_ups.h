#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/archive.h"
#include "history/frame.h"

namespace na::estimate {

/// The CPU that a workload's containers take until they are Ready, from the last few starts of
/// each.
class StartUps {
 public:
  /// Takes every reading, and returns whether its CPU is that of a start. `limit` is the one in
  /// force, or 0 if that is not known.
  bool add(const history::Frame& frame, const history::Reading& reading,
           std::optional<model::StartUpTimes> times, model::Amount limit);

  /// For each container of which a start has been seen.
  std::vector<model::StartUpCpu> needs(Instant now) const;

  void archive(Archive& archive) { archive(containers_); }

 private:
  struct Start {
    std::uint64_t pod = 0;
    Instant began;
    Duration length{};  ///< So far, until it is `ready`.
    bool ready = false;
    double peak = 0;
    model::Amount limit = 0;  ///< The highest up to the peak.
    Duration window{};
    std::optional<double> after;  ///< Its first steady sample.

    /// What it used while it lasted.
    double level() const;
  };

  struct Starts {
    std::vector<Start> latest;  ///< Oldest first.
    Instant stalled_at;
  };

  Start* find(const history::Reading& reading, Instant began);
  /// Null if all that are kept are still under way, or are newer.
  Start* begin(const history::Reading& reading, Instant began, Instant now);

  std::map<std::string, Starts> containers_;
};

}  // namespace na::estimate
