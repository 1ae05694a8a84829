#include "estimate/estimator.h"

#include <algorithm>

#include "base/archive.h"
#include "base/text.h"

namespace na::estimate {
namespace {

using model::Resource;

/// Long enough for a StatefulSet's pod to come back under its name.
constexpr Duration kReplicaMemory = 1h;
/// In memory a climb often comes before a record, so a request stays this far above recent usage.
constexpr double kAboveRecentMemory = 1.15;

/// The lower median, which a busy minority cannot raise.
double typical_usage(std::span<Sample> samples) {
  const auto middle = samples.begin() + (std::ssize(samples) - 1) / 2;
  std::ranges::nth_element(samples, middle, {}, &Sample::usage);
  return middle->usage;
}

double headroom(const model::Settings& settings) {
  return 1 + settings.headroom_percent.value_or(100 * forecast::Calibrator::kInitialMargin) / 100;
}

}  // namespace

Estimator::Estimator(Resource resource, std::unique_ptr<forecast::Forecaster> forecaster)
    : resource_(resource),
      series_(resource),
      forecaster_(std::move(forecaster)),
      lasting_(resource) {}

void Estimator::replace_forecaster(std::unique_ptr<forecast::Forecaster> forecaster,
                                   const model::Settings& settings) {
  forecaster_ = std::move(forecaster);
  forecast_ = forecaster_->advance(series_, settings.horizon.length());
  calibrator_ = {};
}

void Estimator::observe(Instant at, std::span<Sample> samples, const model::Settings& settings) {
  if (samples.empty() || at <= series_.latest_at()) return;
  const double typical = typical_usage(samples);
  for (const Sample& sample : samples) {
    const std::uint64_t pod = stable_hash(sample.pod);
    ReplicaStats* known = replicas_.find(pod);
    ReplicaStats& replica = known != nullptr ? *known : replicas_.add(pod);
    replica.add(resource_, at, sample.usage, typical, sample.in_force);
    if (resource_ != Resource::kMemory) continue;
    note_start(sample, known == nullptr, at);
    if (samples.size() > 1) replica.hold_latest();  // A lone replica's peaks are in the series.
  }
  lasting_.add(std::ranges::max(samples, {}, &Sample::usage).usage);
  if (series_.samples() > 0) of_gone_pods_.advance(series_.latest_at(), at);
  series_.set_replicas(static_cast<int>(samples.size()));
  const bool ends_step = series_.add(at, typical, settings.horizon.step);
  forget_replicas([&](const ReplicaMap::Entry& entry) {
    return at - entry.replica.load().latest_at() > kReplicaMemory;
  });
  if (ends_step) end_step(settings);
  find_inherited_peak();
}

void Estimator::forget_replicas(const std::function<bool(const ReplicaMap::Entry&)>& gone) {
  replicas_.erase_if([&](const ReplicaMap::Entry& entry) {
    if (!gone(entry)) return false;
    history::HeldPeak peak = entry.replica.load().held_peak();
    peak.advance(entry.replica.load().latest_at(), series_.latest_at());
    of_gone_pods_.merge(peak);
    return true;
  });
}

double Estimator::own_peak(const ReplicaStats& replica) const {
  const double held = replica.load().held_peak().value();
  // It is rounded up, so the exact figure is better where they agree.
  const double recent = replica.load().recent_peak();
  return std::min(held < recent * 1.001 ? std::min(held, recent) : held, lasting_.value());
}

/// The highest peak of any replica is known even if a checkpoint has left out whose it was. If
/// neither the series nor a present replica shows it, it counts as a gone pod's.
void Estimator::find_inherited_peak() {
  constexpr double kRounding = 1.005;
  if (resource_ != Resource::kMemory) return;
  double shown =
      history::decode(series_.coarse().peak_ago(0, 9L * history::CoarseSlots::kPerDay + 1));
  for (const auto& [pod, replica] : replicas_)
    shown = std::max(shown, replica.load().held_peak().value());
  const double highest = lasting_.value();
  inherited_peak_ = static_cast<float>(
      highest > shown * kRounding ? highest : std::min(highest, of_gone_pods_.value()));
}

double Estimator::days_peak(std::string_view pod) const {
  const double typical = history::decode(series_.fine().peak_ago(0, history::FineSlots::kPerDay));
  const ReplicaStats* known = replica(pod);
  return known != nullptr ? known->load().scale(typical) : typical;
}

/// In history there are no start times, but a pod that joins an unbroken series has just started.
void Estimator::note_start(const Sample& sample, bool is_new, Instant at) {
  const bool joins =
      is_new && series_.samples() > 0 && at - series_.latest_at() < 2 * series_.step();
  start_up_.add(stable_hash(sample.pod),
                sample.started_at.or_else([&] { return joins ? std::optional(at) : std::nullopt; }),
                at, sample.usage);
}

ReplicaStats* Estimator::replica(std::string_view pod) { return replicas_.find(stable_hash(pod)); }

const ReplicaStats* Estimator::replica(std::string_view pod) const {
  return replicas_.find(stable_hash(pod));
}

void Estimator::sync_live_pods(std::span<const LivePod> pods, bool names_return,
                               Instant took_over_at) {
  const auto live_pod = [&](const ReplicaMap::Entry& entry) {
    const auto found = std::ranges::lower_bound(pods, entry.pod, {}, &LivePod::pod);
    return found != pods.end() && found->pod == entry.pod ? &*found : nullptr;
  };
  if (!names_return) forget_replicas(std::not_fn(live_pod));
  for (ReplicaMap::Entry& entry : replicas_) {
    if (const LivePod* present = live_pod(entry))
      entry.replica.account_for(present->resized_at, saved_at_, took_over_at);
  }
  find_inherited_peak();
}

void Estimator::shift_clock(Duration jump) {
  for (auto& [pod, replica] : replicas_) replica.shift_clock(jump);
}

double Estimator::observed_peak() const { return std::max(series_.recent_peak(), peaks_.peak()); }

void Estimator::revise(const model::Settings& settings) {
  forecast_ = forecaster_->revise(series_, settings.horizon.length()).value_or(forecast_);
}

void Estimator::end_step(const model::Settings& settings) {
  if (resource_ == Resource::kCpu) judge_step(settings);
  if (resource_ == Resource::kMemory) peaks_.advance(series_);
  lasting_.advance(series_, settings.risk_percent / 100);
  forecast_ = forecaster_->advance(series_, settings.horizon.length());

  const Need typical = typical_need(settings);
  const double least =
      least_change(resource_, settings.policies[resource_], learned_margin(settings));
  for (auto& [pod, replica] : replicas_) {
    replica.begin_step(need_of(replica, typical, settings).amount, least, series_.step());
  }
}

void Estimator::judge_step(const model::Settings& settings) {
  RunningMean for_calibration;
  RunningMean for_report;
  for (const auto& [pod, replica] : replicas_) {
    if (const auto outcome = replica.outcome()) {
      for_calibration.add(outcome->for_calibration ? 1 : 0, 0);
      for_report.add(outcome->for_report ? 1 : 0, 0);
    }
  }
  if (for_report.count() == 0 || !forecast()) return;
  observed_risk_.add(for_report.value(), series_.step(), 7 * kDay);
  // Under a fixed headroom, outcomes say nothing about the learned margin.
  if (settings.headroom_percent) return;
  calibrator_.advance(series_, forecast_, for_calibration.value(), settings.risk_percent / 100);
}

std::optional<double> Estimator::forecast() const {
  return series_.samples() >= forecast::kFewestSamples ? std::optional(forecast_) : std::nullopt;
}

bool Estimator::learned_margin(const model::Settings& settings) const {
  if (settings.headroom_percent) return false;
  return resource_ == Resource::kCpu ? calibrator_.calibrated() : series_.retained() >= kDay;
}

std::optional<double> Estimator::observed_risk() const {
  return observed_risk_.count() > 0 ? std::optional(observed_risk_.value()) : std::nullopt;
}

Estimator::Need Estimator::typical_need(const model::Settings& settings) const {
  const bool is_cpu = resource_ == Resource::kCpu;
  const double peak = is_cpu ? forecast_ : std::max(forecast_, peaks_.peak());
  if (!learned_margin(settings)) {
    return {peak * headroom(settings), peak,
            is_cpu || forecast_ > peaks_.peak() ? model::Reason::kForecast
                                                : model::Reason::kDailyPeaks};
  }
  if (is_cpu) return {calibrator_.with_margin(series_, forecast_), peak, model::Reason::kForecast};
  const double ahead = forecast_ * (1 + forecast::DailyPeaks::kLeastMargin);
  return {std::max(ahead, peaks_.need()), peak,
          ahead > peaks_.need() ? model::Reason::kForecast : model::Reason::kDailyPeaks};
}

/// The least that a recent peak calls for. Once calibrated, CPU does not chase one: it is over by
/// the time that the request has grown.
double Estimator::cover(double recent_peak, const model::Settings& settings) const {
  if (!learned_margin(settings)) return recent_peak * headroom(settings);
  return resource_ == Resource::kCpu ? 0 : recent_peak * kAboveRecentMemory;
}

Estimator::Need Estimator::need_of(const ReplicaStats& replica, const Need& typical,
                                   const model::Settings& settings) const {
  const history::ReplicaLoad& load = replica.load();
  const double peak = load.scale(typical.peak);
  // With nothing forecast there is no ratio of margin to carry over.
  const double amount =
      typical.peak > 0 ? peak * typical.amount / typical.peak : peak * headroom(settings);
  const double recent = cover(load.recent_peak(), settings);
  const double own = own_peak(replica);
  const double floor =
      std::max(recent, own * (learned_margin(settings) ? 1 + forecast::DailyPeaks::kLeastMargin
                                                       : headroom(settings)));
  model::Reason rule = typical.rule;
  // Rounding must not decide which rule is named.
  if (floor > amount * 1.0001)
    rule = floor > recent * 1.0001 ? model::Reason::kDailyPeaks : model::Reason::kRecentPeak;
  return {std::max(amount, floor), std::max({peak, load.recent_peak(), own}), rule};
}

/// The typical replica's history leaves out a peak that replicas go through one at a time.
Estimator::Need Estimator::with_start_up(Need need, const model::Settings& settings) const {
  const double peak = start_up_.peak();
  const double amount = peak * (learned_margin(settings) ? 1 + forecast::DailyPeaks::kLeastMargin
                                                         : headroom(settings));
  if (amount > need.amount * 1.0001) need = {amount, need.peak, model::Reason::kStartUpPeak};
  need.peak = std::max(need.peak, peak);
  return need;
}

/// Until a day has been seen nothing is known of cycles, so whatever is recent may be what lasts.
Lasting Estimator::lasting(double level, const ReplicaStats& replica,
                           const model::Settings& settings) const {
  const bool is_cpu = resource_ == Resource::kCpu;
  const double recent = !is_cpu || series_.retained() < kDay ? replica.load().recent_peak() : 0;
  const double peak = std::max({level, recent, start_up_.peak()});
  if (is_cpu || !learned_margin(settings)) return {peak * headroom(settings), peak};
  const double spread = peaks_.need() / peaks_.peak();
  return {std::max(peak * kAboveRecentMemory, replica.load().scale(peaks_.peak()) * spread), peak};
}

/// After a day of samples, the replicas that a checkpoint left out have shown their own load again.
float Estimator::load_of_forgotten() const {
  return series_.covered() - covered_when_saved_ < kDay ? forgotten_load_ : 1;
}

double Estimator::siblings_need(const Need& typical, const model::Settings& settings) const {
  return std::max(typical.amount * load_of_forgotten(), cover(series_.recent_peak(), settings));
}

std::optional<UsageEstimate> Estimator::estimate(std::string_view pod,
                                                 const model::Settings& settings,
                                                 Instant fresh_since) const {
  const ReplicaStats* found = this->replica(pod);
  if (!forecast() || found == nullptr) return std::nullopt;
  const ReplicaStats& replica = *found;
  const history::ReplicaLoad& load = replica.load();
  if (load.latest_at() < fresh_since) return std::nullopt;

  const Need typical = typical_need(settings);
  const Need need = with_start_up(need_of(replica, typical, settings), settings);
  const double own_level = resource_ == Resource::kCpu
                               ? lasting_.value()
                               : std::max(load.scale(peaks_.peak()), own_peak(replica));
  const bool learned = learned_margin(settings);
  const bool is_new = load.samples() < forecast::kFewestSamples ||
                      load.observed() < settings.policies[resource_].scale_down.min_history;
  return UsageEstimate{
      .need = need.amount,
      .rule = need.rule,
      .usage = load.latest(),
      .sustained = load.scale(series_.sustained()),
      .peak = need.peak,
      .siblings_need = is_new ? siblings_need(typical, settings) : 0,
      .history = series_.retained(),
      .last_cut = replica.last_cut(),
      .complete = load.latest_at() == series_.latest_at(),
      .recently_limited = replica.recently_limited(series_.step()),
      .learned_margin = learned,
      .slack =
          learned && typical.amount > 0 ? calibrator_.slack() * need.amount / typical.amount : 0,
      .forgone = replica.forgone(),
      .lasting = lasting(own_level, replica, settings),
      .lasting_of_busiest = lasting(std::max(own_level, lasting_.value()), replica, settings),
      .start_seen = resource_ == Resource::kCpu ? load.samples() >= forecast::kFewestSamples
                                                : start_up_.seen(),
      .inherited_peak = inherited_peak_};
}

void Estimator::archive(Archive& archive, size_t most_replicas, Instant saved_at) {
  archive(series_, *forecaster_, forecast_, calibrator_, peaks_, start_up_, lasting_,
          observed_risk_);
  if (archive.has_format(2)) archive(of_gone_pods_);
  if (archive.is_reading()) {
    archive(replicas_, forgotten_load_);
    saved_at_ = saved_at;
    covered_when_saved_ = series_.covered();
    return;
  }
  const double peak = std::max({forecast_, peaks_.peak(), 1.0});
  const auto load = [&](const ReplicaMap::Entry& entry) {
    return std::max(entry.replica.load().scale(peak), own_peak(entry.replica)) / peak;
  };
  std::vector<ReplicaMap::Entry> busiest(replicas_.begin(), replicas_.end());
  std::erase_if(busiest,
                [](const ReplicaMap::Entry& entry) { return !entry.replica.accounted_for(); });
  std::ranges::stable_sort(busiest, std::greater(), load);
  ReplicaMap kept;
  for (const auto& [pod, replica] : busiest | std::views::take(most_replicas))
    kept.add(pod) = replica;
  float forgotten = load_of_forgotten();
  if (busiest.size() > most_replicas) {
    forgotten = std::max(forgotten, static_cast<float>(load(busiest[most_replicas])));
  }
  archive(kept, forgotten);
}

}  // namespace na::estimate
