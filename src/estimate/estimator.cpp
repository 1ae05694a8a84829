#include "estimate/estimator.h"

#include <algorithm>
#include <ranges>

#include "base/archive.h"
#include "base/text.h"
#include "estimate/cpu_estimator.h"
#include "estimate/early_checkpoint_fields.h"
#include "estimate/memory_estimator.h"

namespace na::estimate {
namespace {

using model::Reason;

/// Long enough for a StatefulSet's pod to come back under its name.
constexpr Duration kReplicaMemory = 1h;

/// The lower median, which a busy minority cannot raise.
double typical_usage(std::span<Sample> samples) {
  const auto middle = samples.begin() + (std::ssize(samples) - 1) / 2;
  std::ranges::nth_element(samples, middle, {}, &Sample::usage);
  return middle->usage;
}

}  // namespace

std::unique_ptr<Estimator> Estimator::make(model::Resource resource,
                                           std::unique_ptr<forecast::Forecaster> forecaster) {
  if (resource == model::Resource::kCpu)
    return std::make_unique<CpuEstimator>(std::move(forecaster));
  return std::make_unique<MemoryEstimator>(std::move(forecaster));
}

Estimator::Estimator(model::Resource resource, std::unique_ptr<forecast::Forecaster> forecaster)
    : series_(resource),
      forecaster_(std::move(forecaster)),
      lasting_(resource),
      resource_(resource) {}

double Estimator::headroom(const model::Settings& settings) {
  return 1 + settings.headroom_percent.value_or(100 * forecast::Calibrator::kInitialMargin) / 100;
}

void Estimator::replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                                   const model::Settings& settings) {
  forecaster_ = std::move(forecaster);
  forecast_ = forecaster_->advance(series_, settings.horizon.length());
}

void Estimator::observe(Instant at, std::span<Sample> samples, const model::Settings& settings) {
  if (samples.empty() || at <= series_.latest_at()) return;
  on_new_time(at);
  const double typical = typical_usage(samples);
  for (const Sample& sample : samples) {
    const std::uint64_t pod = stable_hash(sample.pod);
    ReplicaStats* known = replicas_.find(pod);
    ReplicaStats& replica = known != nullptr ? *known : replicas_.add(pod);
    replica.add(resource_, at, sample.usage, typical, sample.in_force);
    on_sample(sample, replica, samples.size() == 1, at);
  }
  lasting_.add(std::ranges::max(samples, {}, &Sample::usage).usage);
  on_time_passing(at);
  series_.set_replicas(static_cast<int>(samples.size()));
  const bool ends_step = series_.add(at, typical, settings.horizon.step);
  forget_replicas([&](const ReplicaMap::Entry& entry) {
    return at - entry.replica.load().latest_at() > kReplicaMemory;
  });
  if (ends_step) end_step(settings);
  on_replicas_changed();
}

void Estimator::forget_replicas(const std::function<bool(const ReplicaMap::Entry&)>& gone) {
  replicas_.erase_if([&](const ReplicaMap::Entry& entry) {
    if (!gone(entry)) return false;
    on_replica_gone(entry.replica);
    return true;
  });
}

void Estimator::summarise_days(const model::Settings& settings) {
  const auto hour = static_cast<std::uint16_t>(series_.now().time_since_epoch() / 1h);
  if (series_.covered() < kDay || std::exchange(summarised_hour_, hour) == hour) return;
  using Slots = history::CoarseSlots;
  UsageByDay days(resource_, series_.now());
  for (int age = 0; age < 14 * Slots::kPerDay; ++age)
    days.add(series_.now() - age * Slots::kWidth, series_.coarse().ago(age));
  fixed_ = days.fixed_need(settings).value_or(FixedNeed());
}

double Estimator::usual_need(const model::Settings& settings) const {
  return lasting_peak() *
         (resource_ == model::Resource::kCpu ? headroom(settings) : kLastingMargin);
}

std::optional<FixedNeed> Estimator::fixed_need() const {
  if (fixed_.days == 0) return std::nullopt;
  FixedNeed fixed = fixed_;
  const auto busiest = static_cast<float>(lasting_peak());
  if (busiest <= fixed.peak) return fixed;
  fixed.need = fixed.peak > 0 ? fixed.need * busiest / fixed.peak : busiest;
  fixed.peak = busiest;
  return fixed;
}

void Estimator::end_step(const model::Settings& settings) {
  on_step_end(settings);
  summarise_days(settings);
  lasting_.advance(series_, settings.risk_percent / 100);
  forecast_ = forecaster_->advance(series_, settings.horizon.length());
  const Need typical = typical_need(settings);
  const double least =
      least_change(resource_, settings.policies[resource_], learned_margin(settings));
  for (auto& [pod, replica] : replicas_) {
    if (resource_ == model::Resource::kCpu) replica.hold_step();
    replica.begin_step(need_of(replica, typical, settings).amount, least, series_.step());
  }
}

void Estimator::sync_live_pods(std::span<const LivePod> pods, bool stable_names,
                               Instant took_over_at) {
  const auto live_pod = [&](const ReplicaMap::Entry& entry) {
    const auto found = std::ranges::lower_bound(pods, entry.pod, {}, &LivePod::pod);
    return found != pods.end() && found->pod == entry.pod ? &*found : nullptr;
  };
  if (!stable_names) forget_replicas(std::not_fn(live_pod));
  for (ReplicaMap::Entry& entry : replicas_) {
    if (const LivePod* present = live_pod(entry))
      entry.replica.account_for(present->resized_at, saved_at_, took_over_at);
  }
  on_replicas_changed();
}

void Estimator::shift_clock(Duration jump) {
  for (auto& [pod, replica] : replicas_) replica.shift_clock(jump);
}

void Estimator::revise(const model::Settings& settings) {
  forecast_ = forecaster_->revise(series_, settings.horizon.length()).value_or(forecast_);
}

ReplicaStats* Estimator::replica(PodKey pod) { return replicas_.find(pod.hash); }

const ReplicaStats* Estimator::replica(PodKey pod) const { return replicas_.find(pod.hash); }

double Estimator::days_peak(PodKey pod) const {
  const double typical = history::decode(series_.fine().peak_ago(0, history::FineSlots::kPerDay));
  const ReplicaStats* known = replica(pod);
  return known != nullptr ? known->load().scale(typical) : typical;
}

std::optional<forecast::Forecast> Estimator::forecast(const model::Settings& settings) const {
  if (!can_forecast()) return std::nullopt;
  const Duration horizon = settings.horizon.length();
  return forecast::Forecast{forecast_peak(), series_.now() + horizon,
                            forecaster_->next_ramp(series_, horizon)};
}

double Estimator::cover(double recent_peak, const model::Settings& settings) const {
  return learned_margin(settings) ? learned_cover(recent_peak) : recent_peak * headroom(settings);
}

Estimator::Need Estimator::need_of(const ReplicaStats& replica, const Need& typical,
                                   const model::Settings& settings) const {
  const history::ReplicaLoad& load = replica.load();
  const double peak = load.scale(typical.peak);
  // With nothing forecast there is no ratio of margin to carry over.
  const double amount =
      typical.peak > 0 ? peak * typical.amount / typical.peak : peak * headroom(settings);
  const double recent = cover(load.recent_peak(), settings);
  const Need own = own_need(replica, settings);
  const double floor = std::max(recent, own.amount);
  Reason rule = typical.rule;
  if (clearly_above(floor, amount))
    rule = clearly_above(floor, recent) ? own.rule : Reason::kRecentPeak;
  return {std::max(amount, floor), std::max({peak, load.recent_peak(), own.peak}), rule};
}

/// After a day of samples, the replicas that a checkpoint left out have shown their own load again.
float Estimator::load_of_forgotten() const {
  return series_.covered() - covered_when_saved_ < kDay ? forgotten_load_ : 1;
}

double Estimator::siblings_need(const Need& typical, const model::Settings& settings) const {
  return std::max(typical.amount * load_of_forgotten(), cover(series_.recent_peak(), settings));
}

std::optional<UsageEstimate> Estimator::estimate(PodKey pod, const model::Settings& settings,
                                                 Instant fresh_since) const {
  const ReplicaStats* stats = replica(pod);
  if (!can_forecast() || stats == nullptr) return std::nullopt;
  const history::ReplicaLoad& load = stats->load();
  if (load.latest_at() < fresh_since) return std::nullopt;
  const Need typical = typical_need(settings);
  const Need need = need_of(*stats, typical, settings);
  const bool is_new = load.samples() < forecast::kFewestSamples ||
                      load.observed() < settings.policies[resource_].scale_down.min_history;
  UsageEstimate result{.need = need.amount,
                       .rule = need.rule,
                       .usage = load.latest(),
                       .sustained = load.scale(series_.sustained()),
                       .peak = need.peak,
                       .siblings_need = is_new ? siblings_need(typical, settings) : 0,
                       .history = series_.retained(),
                       .last_cut = stats->last_cut(),
                       .complete = load.latest_at() == series_.latest_at(),
                       .recently_limited = stats->recently_limited(series_.step()),
                       .learned_margin = learned_margin(settings),
                       .forgone = stats->forgone()};
  complete(result, *stats, settings);
  return result;
}

void Estimator::archive(Archive& archive, size_t most_replicas, Instant saved_at) {
  archive(series_, *forecaster_, forecast_);
  if (archive.has_version(3)) {
    archive(lasting_);
    archive_own(archive);
  } else {
    EarlyCheckpointFields early;
    archive(early.calibrator, early.peaks, early.start_up, lasting_, early.observed_risk);
    if (archive.has_version(2)) archive(early.of_gone_pods);
    take_own(early);
  }
  if (!archive.is_reading()) {
    save_busiest(archive, most_replicas);
    return;
  }
  archive(replicas_, forgotten_load_);
  saved_at_ = saved_at;
  covered_when_saved_ = series_.covered();
}

void Estimator::save_busiest(Archive& archive, size_t most_replicas) const {
  const model::Settings any;  // They change margins, and no peak.
  const double peak = std::max(typical_need(any).peak, 1.0);
  const auto load = [&](const ReplicaMap::Entry& entry) {
    return std::max(entry.replica.load().scale(peak), own_need(entry.replica, any).peak) / peak;
  };
  std::vector<ReplicaMap::Entry> busiest(replicas_.begin(), replicas_.end());
  std::erase_if(busiest,
                [](const ReplicaMap::Entry& entry) { return !entry.replica.accounted_for(); });
  std::ranges::stable_sort(busiest, std::greater(), load);
  ReplicaMap kept;
  for (const auto& [pod, replica] : busiest | std::views::take(most_replicas))
    kept.add(pod) = replica;
  float forgotten = load_of_forgotten();
  if (busiest.size() > most_replicas)
    forgotten = std::max(forgotten, static_cast<float>(load(busiest[most_replicas])));
  archive(kept, forgotten);
}

}  // namespace na::estimate
