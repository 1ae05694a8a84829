#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/archive.h"
#include "estimate/usage_estimate.h"
#include "history/frame.h"
#include "history/held_peak.h"
#include "model/settings.h"
#include "model/workload.h"

namespace na::estimate {

/// What past runs say of the next one.
struct RunsOutlook {
  /// With fewer, the largest run that is still to come is too likely to be larger than all of them.
  static constexpr std::int64_t kRunsBeforeACut = 8;

  std::int64_t ended = 0;    ///< Of the last twenty.
  std::int64_t sampled = 0;  ///< Those that succeeded, and were long enough to judge by.
  Duration history{};
  std::optional<Instant> last_at;  ///< When the last of them ended, to the minute.
  std::map<std::string, model::PerResource<std::optional<UsageEstimate>>> containers;
};

/// A record of each run of a workload whose pods run to completion. Such usage is no series to
/// forecast: it begins anew with each pod, and a weekly Job has two runs in a history.
class Runs {
 public:
  /// `at` is the frame's time in the history's own clock, as are the times below.
  void add(const history::Frame& frame, Instant at);
  /// Ends the runs of pods that have finished or gone, and notes those that left no sample. Pods
  /// that were created before `watching_since` could not have left any.
  void sync(const model::Target& target, Instant watching_since, Instant now);

  /// Runs from before the template was last edited count for growth, but not toward a cut.
  RunsOutlook outlook(const model::Settings& settings, Instant edited_at) const;
  /// It never calls for a cut. Nothing if the pod has no sample since `fresh_since`.
  std::optional<UsageEstimate> of_running(std::uint64_t pod, const std::string& container,
                                          model::Resource resource, const model::Settings& settings,
                                          Instant fresh_since) const;

  size_t under_way() const { return running_.size(); }

  /// Without the runs that are under way.
  void archive(Archive& archive);

 private:
  struct Used {
    std::int64_t samples = 0;
    double mean = 0;
    double peak = 0;
    double latest = 0;
    Instant latest_at;

    void add(Instant at, double usage);
  };

  struct Run {
    std::uint64_t pod = 0;  ///< The `stable_hash` of its name.
    Instant first_at;
    Instant last_at = first_at;
    bool incomplete = false;  ///< It failed, or its beginning was missed.
    bool killed = false;      ///< For lack of memory.
    std::map<std::string, model::PerResource<Used>> containers;

    bool is_sampled() const;
  };

  /// The pod's, if it has one that is under way or was so at `since`. Names may be used again.
  auto* find(this auto& self, std::uint64_t pod, Instant since);
  void end(Run run);
  void note_finished(const model::Pod& pod, Instant watching_since, Instant now);
  void note_kills(const model::Pod& pod, Run& run) const;
  void hold_peaks(const Run& run);
  std::optional<UsageEstimate> from_past(const std::string& container, model::Resource resource,
                                         const model::Settings& settings,
                                         Instant edited_at = {}) const;

  std::map<std::uint64_t, Run> running_;
  std::vector<Run> ended_;  ///< Oldest first.
  /// Memory, by container. Twenty runs of a frequent Job do not reach back to its nightly one.
  std::map<std::string, history::HeldPeak> held_peaks_;
  Instant held_at_;
  Instant first_at_;
  Instant forgotten_until_;  ///< Pods from before this may have had a record.
};

}  // namespace na::estimate
