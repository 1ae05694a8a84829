#include "estimate/memory_estimator.h"

#include "base/archive.h"
#include "base/text.h"
#include "estimate/early_checkpoint_fields.h"
#include "forecast/leak.h"

namespace na::estimate {

using model::Reason;

bool MemoryEstimator::learned_margin(const model::Settings& settings) const {
  return !settings.headroom_percent && series().retained() >= kDay;
}

void MemoryEstimator::see_container(const ContainerState& state) {
  releases_.see_template(state.image, state.settled, series(), busiest());
  // A cache that is filling up climbs too.
  constexpr double kMostlyUnreclaimable = 0.9;
  const double usage = series().ago(0);
  const auto split = file_cache_ ? file_cache_->split(usage, series().latest_at()) : std::nullopt;
  const bool is_cache = split && split->unreclaimable < kMostlyUnreclaimable * usage;
  leak_per_day_ = state.started_at && !is_cache
                      ? static_cast<float>(forecast::leak_per_day(series(), *state.started_at))
                      : 0;
}

double MemoryEstimator::observed_peak() const {
  const Releases::Since* release = releases_.followed();
  return std::max(series().recent_peak(), (release != nullptr ? release->peaks : peaks_).peak());
}

Instant MemoryEstimator::counts_from() const {
  return releases_.followed() != nullptr ? releases_.followed()->from : Instant();
}

MemorySummary MemoryEstimator::memory_summary() const {
  MemorySummary summary{days_short_.share(replicas().size()), leak_per_day_, series().ago(0)};
  if (const Releases::Since* release = releases_.followed()) {
    model::RollbackSize& earlier = summary.rollback.emplace();
    for (const std::uint32_t image : releases_.earlier_images())
      earlier.images.push_back(model::image_key(image));
    earlier.size = {round_up(model::Resource::kMemory, release->earlier_need),
                    round_up(model::Resource::kMemory, release->earlier_busiest * kLimitClearance)};
  }
  return summary;
}

/// The first day does not count, since every peak of it is new.
void MemoryEstimator::on_new_time(Instant at) {
  counts_days_ = series().retained() >= kDay;
  if (counts_days_) days_short_.advance(at, replicas());
}

void MemoryEstimator::on_step_end(const model::Settings& /*settings*/) {
  peaks_.advance(series());
  releases_.advance(series(), peaks_.need(), lasting_peak());
}

void MemoryEstimator::on_sample(const Sample& sample, ReplicaStats& replica, bool alone,
                                Instant at) {
  // In history there are no start times, but a pod that joins an unbroken series has just started.
  const bool joins = replica.load().samples() == 1 && series().samples() > 0 &&
                     at - series().latest_at() < 2 * series().step();
  start_up_.add(stable_hash(sample.pod),
                sample.started_at.or_else([&] { return joins ? std::optional(at) : std::nullopt; }),
                at, sample.usage);
  if (!alone) replica.hold_latest();  // A lone replica's peaks are in the series.
  releases_.add(at, sample.started_at, sample.usage);
  if (counts_days_) days_short_.add(replica, std::fmin(sample.usage, sample.unreclaimable));
  if (history::is_gap(sample.unreclaimable)) return;
  if (!file_cache_) file_cache_ = std::make_unique<FileCache>();
  file_cache_->add(at, sample.usage, sample.unreclaimable);
}

void MemoryEstimator::on_time_passing(Instant to) {
  if (series().samples() > 0) of_gone_pods_.advance(series().latest_at(), to);
}

void MemoryEstimator::on_replica_gone(const ReplicaStats& replica) {
  history::HeldPeak peak = replica.load().held_peak();
  peak.advance(replica.load().latest_at(), series().latest_at());
  of_gone_pods_.merge(peak);
}

/// The highest peak of any replica is known even if a checkpoint has left out whose it was. If
/// neither the series nor a present replica shows it, it counts as a gone pod's.
void MemoryEstimator::on_replicas_changed() {
  constexpr double kRounding = 1.005;
  double shown =
      history::decode(series().coarse().peak_ago(0, 9L * history::CoarseSlots::kPerDay + 1));
  for (const auto& [pod, replica] : replicas())
    shown = std::max(shown, replica.load().held_peak().value());
  const double highest = lasting_peak();
  inherited_peak_ = static_cast<float>(
      highest > shown * kRounding ? highest : std::min(highest, of_gone_pods_.value()));
}

double MemoryEstimator::least_margin(const model::Settings& settings) const {
  return learned_margin(settings) ? 1 + forecast::DailyPeaks::kLeastMargin : headroom(settings);
}

Estimator::Need MemoryEstimator::typical_need(const model::Settings& settings) const {
  const double peak = std::max(forecast_peak(), peaks_.peak());
  if (!learned_margin(settings)) {
    return {peak * headroom(settings), peak,
            forecast_peak() > peaks_.peak() ? Reason::kForecast : Reason::kDailyPeaks};
  }
  const double ahead = forecast_peak() * least_margin(settings);
  return {std::max(ahead, peaks_.need()), peak,
          ahead > peaks_.need() ? Reason::kForecast : Reason::kDailyPeaks};
}

double MemoryEstimator::learned_cover(double recent_peak) const {
  return recent_peak * peaks_.above_recent();
}

double MemoryEstimator::own_peak(const ReplicaStats& replica) const {
  const double held = replica.load().held_peak().value();
  // It is rounded up, so the exact figure is better where they agree.
  const double recent = replica.load().recent_peak();
  return std::min(held < recent * 1.001 ? std::min(held, recent) : held, lasting_peak());
}

Estimator::Need MemoryEstimator::own_need(const ReplicaStats& replica,
                                          const model::Settings& settings) const {
  const double peak = own_peak(replica);
  return {peak * least_margin(settings), peak, Reason::kDailyPeaks};
}

Lasting MemoryEstimator::lasting(double level, const ReplicaStats& replica,
                                 const model::Settings& settings) const {
  const double peak = std::max({level, replica.load().recent_peak(), start_up_.peak()});
  if (!learned_margin(settings)) return {peak * headroom(settings), peak};
  const double spread = peaks_.need() / peaks_.peak();
  return {std::max(peak * kLastingMargin, replica.load().scale(peaks_.peak()) * spread), peak};
}

Levels MemoryEstimator::levels_of(const ReplicaStats& replica, double weeks_peak,
                                  bool is_new) const {
  constexpr int kHour = 1h / history::FineSlots::kWidth;
  const double typical =
      std::max(history::decode(series().fine().peak_ago(0, kHour + 1)), forecast_peak());
  const double soon =
      std::max({replica.load().scale(typical), replica.load().recent_peak(), is_new ? typical : 0});
  return {.forecast = static_cast<float>(soon), .weeks_peak = static_cast<float>(weeks_peak)};
}

void MemoryEstimator::complete(UsageEstimate& estimate, const ReplicaStats& replica,
                               const model::Settings& settings) const {
  // The typical replica's history leaves out a peak that replicas go through one at a time.
  const double start = start_up_.peak();
  if (const double need = start * least_margin(settings); clearly_above(need, estimate.need)) {
    estimate.need = need;
    estimate.rule = Reason::kStartUpPeak;
  }
  estimate.peak = std::max(estimate.peak, start);
  const double own_level = std::max(replica.load().scale(peaks_.peak()), own_peak(replica));
  estimate.lasting = lasting(own_level, replica, settings);
  estimate.lasting_of_busiest = lasting(std::max(own_level, lasting_peak()), replica, settings);
  if (settings.memory_headroom == model::MemoryHeadroom::kPerNode)
    estimate.levels = levels_of(replica, own_level, estimate.siblings_need > 0);
  estimate.start_seen = start_up_.seen();
  estimate.inherited_peak = inherited_peak_;
  if (file_cache_)
    estimate.cache_split = file_cache_->split(estimate.usage, replica.load().latest_at());
  set_earlier_releases_aside(estimate, replica, settings);
}

/// Every figure from the past is capped by what the busiest replica has used since the release.
void MemoryEstimator::set_earlier_releases_aside(UsageEstimate& estimate,
                                                 const ReplicaStats& replica,
                                                 const model::Settings& settings) const {
  const Releases::Since* release = releases_.followed();
  if (release == nullptr || release->peaks.peak() == 0) return;
  const double recent = replica.load().recent_peak();
  const double peak = std::max(release->busiest, recent);
  const bool learned = learned_margin(settings);
  const double need = learned ? std::max(peak * release->peaks.need() / release->peaks.peak(),
                                         recent * release->peaks.above_recent())
                              : peak * headroom(settings);
  if (need < estimate.need) estimate.rule = Reason::kNewRelease;
  const auto cap = []<class T>(T& figure, double most) {
    figure = std::min(figure, static_cast<T>(most));
  };
  cap(estimate.need, need);
  cap(estimate.siblings_need, need);
  cap(estimate.peak, peak);
  cap(estimate.inherited_peak, peak);
  cap(estimate.levels.forecast, peak);
  cap(estimate.levels.weeks_peak, peak);
  for (Lasting* lasting : {&estimate.lasting, &estimate.lasting_of_busiest}) {
    cap(lasting->need, std::max(need, learned ? peak * kLastingMargin : 0));
    cap(lasting->peak, peak);
  }
}

void MemoryEstimator::archive_own(Archive& archive) {
  archive(peaks_, start_up_, of_gone_pods_);
  if (!archive.has_version(4)) return;
  std::optional<FileCache> cache = file_cache_ ? std::optional(*file_cache_) : std::nullopt;
  archive(days_short_, releases_, cache);
  if (archive.is_reading() && cache) file_cache_ = std::make_unique<FileCache>(*cache);
}

void MemoryEstimator::take_own(const EarlyCheckpointFields& fields) {
  peaks_ = fields.peaks;
  start_up_ = fields.start_up;
  of_gone_pods_ = fields.of_gone_pods;
}

}  // namespace na::estimate
