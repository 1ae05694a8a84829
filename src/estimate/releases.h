#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "forecast/daily_peaks.h"
#include "forecast/lasting_peak.h"

namespace na::estimate {

/// Follows a container's image, to tell when a release needs far less memory than those before it.
/// The earlier peaks are then set aside, and not erased, so that a rollback has them at once.
class Releases {
 public:
  /// What has been used since some release.
  struct Since {
    Instant changed_at;
    bool settled = false;        ///< The last pod of the release before has gone.
    Instant from;                ///< When it had.
    double busiest = 0;          ///< The peak of any replica.
    forecast::DailyPeaks peaks;  ///< Of the typical replica.
    // What the releases before it called for.
    double earlier_need = 0;
    double earlier_busiest = 0;
  };

  /// `settled`: every pod has the template's image.
  void see_template(std::uint32_t image, bool settled, const history::Series& series,
                    const forecast::LastingPeak& busiest);
  void add(Instant at, std::optional<Instant> started_at, double usage);
  /// Call after each step, with the figures of the whole history.
  void advance(const history::Series& series, double need, double busiest);

  /// Null unless earlier peaks are set aside.
  const Since* followed() const {
    return changes_ && changes_->followed ? &*changes_->followed : nullptr;
  }
  /// The images whose peaks those are.
  std::vector<std::uint32_t> earlier_images() const;

  void archive(Archive& archive);

 private:
  struct Earlier {
    std::uint32_t image = 0;
    Instant until;
  };
  struct Changes {
    std::vector<Earlier> earlier;  ///< Oldest first.
    std::optional<Since> on_trial;
    std::optional<Since> followed;
  };

  void change_image(std::uint32_t image, const history::Series& series,
                    const forecast::LastingPeak& busiest);
  bool needs_far_less(const Since& release, const history::Series& series) const;

  std::unique_ptr<Changes> changes_;  ///< Null if there has been none in the history.
  std::uint32_t image_ = 0;
};

}  // namespace na::estimate
