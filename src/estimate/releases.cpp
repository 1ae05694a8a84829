#include "estimate/releases.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/archive.h"

namespace na::estimate {
namespace {

using history::CoarseSlots;

/// A whole daily cycle and some more. Cuts of 20% an hour then end within the second day.
constexpr Duration kTrialLasts = 30h;
constexpr Duration kHistoryLasts = 14 * kDay;
/// Samples of pods that have gone still come for a while, from Prometheus.
constexpr Duration kLateSamples = 10min;
constexpr double kFarLess = 0.75;
constexpr size_t kMostEarlier = 8;

bool is_weekend(Instant at) {
  const std::chrono::weekday day(std::chrono::floor<std::chrono::days>(at));
  return day == std::chrono::Saturday || day == std::chrono::Sunday;
}

/// The time with samples. A history that has had no weekend before cannot tell one from a release,
/// so then only weekdays count.
Duration covered_since(Instant from, const history::Series& series) {
  const Duration length = std::min(series.now() - from, kHistoryLasts);
  const bool knows_weekends = series.retained() - length >= 7 * kDay;
  int filled = 0;
  for (std::int64_t age = 0; age < length / CoarseSlots::kWidth; ++age) {
    if (series.coarse().ago(age) != history::kNoCode &&
        (knows_weekends || !is_weekend(series.now() - age * CoarseSlots::kWidth)))
      ++filled;
  }
  return filled * std::max(CoarseSlots::kWidth, series.step());
}

/// `days` are peaks, oldest first. If one did not come every day, it may be weekly, and a day
/// without it proves nothing.
bool came_every_day(std::span<const double> days) {
  double highest = 0;
  for (const double peak : days) {
    if (peak < kFarLess * highest) return false;
    highest = std::max(highest, peak);
  }
  return true;
}

}  // namespace

void Releases::see_template(std::uint32_t image, bool settled, const history::Series& series,
                            const forecast::LastingPeak& busiest) {
  if (image == 0) return;
  if (image_ != 0 && image != image_) change_image(image, series, busiest);
  image_ = image;
  if (!settled || !changes_ || !changes_->on_trial) return;
  if (!std::exchange(changes_->on_trial->settled, true))
    changes_->on_trial->from = series.now() + kLateSamples;
}

void Releases::change_image(std::uint32_t image, const history::Series& series,
                            const forecast::LastingPeak& busiest) {
  if (!changes_) changes_ = std::make_unique<Changes>();
  auto& [earlier, on_trial, followed] = *changes_;
  if (const auto known = std::ranges::find(earlier, image, &Earlier::image);
      known != earlier.end()) {
    for (std::optional<Since>* release : {&on_trial, &followed}) {
      if (*release && known->until <= (*release)->changed_at) release->reset();
    }
    earlier.erase(known);
  }
  // Those just before the followed release are the likeliest to come back.
  if (earlier.size() == kMostEarlier) {
    const auto later = std::ranges::find_if(
        earlier, [&](const Earlier& one) { return followed && one.until > followed->changed_at; });
    earlier.erase(later != earlier.end() ? later : earlier.begin());
  }
  earlier.emplace_back(image_, series.now());
  // A trial that is going well goes on, or a workload with daily releases would never finish one.
  if (on_trial && on_trial->settled && needs_far_less(*on_trial, series)) return;
  on_trial.reset();
  // The typical replica does not show a job that only one of them runs. Under a followed release,
  // these days show the fall that it brought.
  std::vector<double> days = busiest.by_day();
  if (!days.empty()) days.pop_back();
  if (followed || came_every_day(days)) on_trial = Since{series.now()};
}

void Releases::add(Instant at, std::optional<Instant> started_at, double usage) {
  if (!changes_) return;
  for (std::optional<Since>* release : {&changes_->on_trial, &changes_->followed}) {
    if (!*release) continue;
    Since& since = **release;
    if ((since.settled && at >= since.from) || started_at >= since.changed_at)
      since.busiest = std::max(since.busiest, usage);
  }
}

/// Than on most days before it.
bool Releases::needs_far_less(const Since& release, const history::Series& series) const {
  const Instant oldest =
      std::max(followed() != nullptr ? followed()->from : Instant(), series.now() - kHistoryLasts);
  std::vector<double> days;  // Newest first.
  for (Instant end = std::min(release.changed_at, series.now()); end - kDay >= oldest;
       end -= kDay) {
    if (const double peak = history::decode(series.coarse().peak(end - kDay, end)); peak > 0)
      days.push_back(peak);
  }
  if (days.empty()) return false;
  std::ranges::reverse(days);
  if (!came_every_day(days)) return false;
  std::ranges::sort(days);
  const double since =
      history::decode(series.coarse().peak(release.from + CoarseSlots::kWidth, series.now()));
  return since < kFarLess * days[(days.size() - 1) / 2];
}

void Releases::advance(const history::Series& series, double need, double busiest) {
  if (!changes_) return;
  auto& [earlier, on_trial, followed] = *changes_;
  const Instant now = series.now();
  if (on_trial && on_trial->settled && on_trial->from <= now - kTrialLasts &&
      covered_since(on_trial->from, series) >= kDay) {
    if (needs_far_less(*on_trial, series)) {
      on_trial->earlier_need = need;
      on_trial->earlier_busiest = busiest;
      followed = on_trial;
    }
    on_trial.reset();
  }
  if (followed && now - followed->from > kHistoryLasts) followed.reset();
  if (followed) followed->peaks.advance(series, followed->from);
  if (!followed && now - earlier.back().until > kHistoryLasts) changes_.reset();
}

std::vector<std::uint32_t> Releases::earlier_images() const {
  std::vector<std::uint32_t> images;
  if (followed() == nullptr) return images;
  for (const auto& [image, until] : changes_->earlier) {
    if (until <= followed()->changed_at) images.push_back(image);
  }
  return images;
}

void Releases::archive(Archive& archive) {
  std::optional<Changes> changes = changes_ ? std::optional(*changes_) : std::nullopt;
  archive(image_, changes);
  archive.require(!changes ||
                  (!changes->earlier.empty() && changes->earlier.size() <= kMostEarlier));
  if (archive.is_reading() && changes) changes_ = std::make_unique<Changes>(std::move(*changes));
}

}  // namespace na::estimate
