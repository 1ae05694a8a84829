#include "estimate/workload_usage.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <boost/container/small_vector.hpp>

#include "base/archive.h"
#include "base/text.h"

namespace na::estimate {
namespace {

using model::Resource;

/// Containers get renamed and removed; after this long none of their history would be left anyway.
constexpr Duration kContainerMemory = 14 * kDay;
/// A fresh sample is never this much older than the one before, unless the clock was set back.
constexpr Duration kMostDisorder = 3min;
/// Of all series together, which keeps a checkpoint near 8 KiB however many pods there are.
constexpr size_t kMostSavedReplicas = 40;

const model::Container* container_of(const history::Reading& reading, const model::Target* target) {
  const model::Pod* pod = target != nullptr ? target->find_pod(reading.pod) : nullptr;
  return pod != nullptr ? find_container(pod->containers, reading.container) : nullptr;
}

/// A pod has few containers, so this beats making a key to search by.
auto find_estimator(auto& estimators, const std::string& container, Resource resource) {
  return std::ranges::find_if(estimators, [&](const auto& entry) {
    return entry.first.second == resource && entry.first.first == container;
  });
}

void add_container_state(Sample& sample, const model::Container& container, Resource resource,
                         Duration lead) {
  if (container.in_force) sample.in_force = (*container.in_force)[resource];
  if (container.started_at) sample.started_at = *container.started_at + lead;
}

ContainerState state_of(const std::string& name, const model::Target& target, Duration lead) {
  const model::Container* written = find_container(target.template_containers, name);
  ContainerState state{written != nullptr ? written->image : 0,
                       target.update.observed() && target.update.updated >= target.update.existing};
  boost::container::small_vector<Instant, 16> starts;
  for (const auto& pod : target.pods) {
    const model::Container* container = find_container(pod->containers, name);
    if (container != nullptr && container->started_at) starts.push_back(*container->started_at);
  }
  if (starts.empty()) return state;
  // Under a leak the later start of two is the typical replica's, as that is the lower median.
  const auto middle = starts.begin() + std::ssize(starts) / 2;
  std::ranges::nth_element(starts, middle);
  state.started_at = *middle + lead;
  return state;
}

template <class T>
void archive_if_present(Archive& archive, std::unique_ptr<T>& part) {
  bool present = part != nullptr;
  archive(present);
  if (!present) return;
  if (archive.is_reading()) part = std::make_unique<T>();
  archive(*part);
}

}  // namespace

void WorkloadUsage::reconfigure(const model::Settings& settings) {
  const bool same_model = settings.model == settings_->model;
  settings_ = shared(settings);
  if (same_model) return;
  for (auto& [key, estimator] : estimators_)
    estimator->replace_forecaster(forecasters_(settings_->model, key.second), *settings_);
}

Estimator& WorkloadUsage::estimator_for(const Key& key) {
  if (const auto known = estimators_.find(key); known != estimators_.end()) return *known->second;
  estimators_.reserve(estimators_.size() + 1);
  return *(estimators_[key] =
               Estimator::make(key.second, forecasters_(settings_->model, key.second)));
}

void WorkloadUsage::observe(const history::Frame& frame, const model::Target* present) {
  if (frame.readings.empty() || (present == nullptr && frame.at < history_start_)) return;
  follow_windows(frame.at);
  if (present != nullptr) follow_runs(*present);
  if (present != nullptr) pressure_.add(frame);
  const std::optional<history::Frame> steady = take_start_ups(frame, present);
  observe_steady(steady ? *steady : frame, present);
}

std::optional<history::Frame> WorkloadUsage::take_start_ups(const history::Frame& frame,
                                                            const model::Target* present) {
  std::optional<history::Frame> steady;
  if (has_runs_ == true || !settings_->collected.cpu) return steady;
  for (const auto& [place, reading] : std::views::enumerate(frame.readings)) {
    const model::Pod* pod = present != nullptr ? present->find_pod(reading.pod) : nullptr;
    const model::Container* live = pod != nullptr && !reading.start_up
                                       ? find_container(pod->containers, reading.container)
                                       : nullptr;
    if (!start_ups_.add(frame, reading,
                        live != nullptr ? start_up_of(*pod, *live) : reading.start_up,
                        live != nullptr ? live->granted(Resource::kCpu).limit : 0))
      continue;
    if (!steady) steady = frame;
    steady->readings.at(place).usage.cpu = history::kGap;
  }
  return steady;
}

void WorkloadUsage::observe_steady(const history::Frame& frame, const model::Target* present) {
  if (present != nullptr && frame.at + lead_ + kMostDisorder < latest_at_)
    lead_ = latest_at_ - frame.at + 1s;
  const Instant at = frame.at + lead_;
  std::map<Key, std::vector<Sample>> samples;
  for (const history::Reading& reading : frame.readings) {
    const model::Container* container = container_of(reading, present);
    for (const Resource resource : model::kResources) {
      const double usage = history::usage_or_gap(resource, reading.usage[resource]);
      if (history::is_gap(usage) || !settings_->collected[resource]) continue;
      std::vector<Sample>& of_replicas = samples[{reading.container, resource}];
      if (present != nullptr) of_replicas.reserve(present->pods.size());
      Sample& sample = of_replicas.emplace_back(reading.pod, usage);
      sample.unreclaimable = reading.unreclaimable;
      sample.had_to_wait =
          reading.pressure.is_throttled() || reading.pressure.is_stalled(Resource::kCpu);
      if (container != nullptr) add_container_state(sample, *container, resource, lead_);
    }
  }
  for (auto& [key, of_replicas] : samples) estimator_for(key).observe(at, of_replicas, *settings_);

  const Duration step = settings_->horizon.step;
  for (const auto& [name, value] : frame.signals) signals_.add(name, at, value, step);
  if (runs_ && has_runs_ != false) runs_->add(frame, at);
  if (present != nullptr) follow_hpa(*present, frame.at);
  if (load_ && settings_->collected.cpu) load_->observe(frame, at, present, *settings_);
  share_load();

  latest_at_ = std::max(latest_at_, at);
  signals_.forget_those_silent_since(at - kContainerMemory);
  erase_if(estimators_, [&](const auto& entry) {
    return entry.second->series().latest_at() + kContainerMemory < at;
  });
}

void WorkloadUsage::follow_hpa(const model::Target& target, Instant now) {
  // An HPA that is deleted and made again, as KEDA's is for a pause, costs no history.
  if (load_ && load_->latest_at() + kDay < latest_at_ && target.hpas.empty()) load_.reset();
  if (!load_ && !target.hpas.empty()) load_ = std::make_unique<horizontal::WorkloadLoad>();
  if (load_) load_->follow(target, *settings_, now);
}

void WorkloadUsage::follow_runs(const model::Target& target) {
  if (!target.is_known_by_pods() || target.runs_to_completion || !target.pods.empty())
    has_runs_ = target.runs_to_completion;
  if (has_runs_ != false && !runs_) runs_ = std::make_unique<Runs>();
}

std::optional<RunsOutlook> WorkloadUsage::runs(Instant edited_at) const {
  return has_runs_ == true ? std::optional(runs_->outlook(*settings_, edited_at)) : std::nullopt;
}

void WorkloadUsage::share_load() {
  if (!load_) return;
  for (auto& [key, estimator] : estimators_) {
    if (key.second != Resource::kCpu) continue;
    estimator->set_share_of_total(load_->replica_forecast(key.first, estimator->own_forecast()));
  }
}

horizontal::LoadOutlook WorkloadUsage::load(const SourceHealth& health) const {
  if (!load_) return {};
  // A new leader first gives its source time to answer.
  if (std::max(load_->latest_at() - lead_, first_refreshed_at_) <
      std::min(health.given_up_before, health.fresh_since))
    return {};
  return load_->outlook(health.fresh_since + lead_);
}

void WorkloadUsage::refresh(const model::Target& target, const SourceHealth& health, Instant now) {
  follow_hpa(target, now);
  share_load();
  if (first_refreshed_at_ == Instant::max()) first_refreshed_at_ = now;
  follow_runs(target);
  if (has_runs_ == true && !health.reading_history)
    runs_->sync(target, first_refreshed_at_, now + lead_);
  std::vector<LivePod> pods;
  pods.reserve(target.pods.size());
  for (const auto& pod : target.pods) pods.emplace_back(stable_hash(pod->name), pod->resized_at);
  std::ranges::sort(pods, {}, &LivePod::pod);
  // A query of one's own has no target, and its one replica no pod.
  const bool keeps_others =
      target.kind.traits().stable_names || target.name.empty() || health.reading_history;
  for (auto& [key, estimator] : estimators_) {
    estimator->revise(*settings_);
    estimator->sync_live_pods(pods, keeps_others, first_refreshed_at_);
    if (key.second == Resource::kMemory && !health.reading_history)
      estimator->see_container(state_of(key.first, target, lead_));
  }
}

std::optional<UsageEstimate> WorkloadUsage::estimate(const model::Pod& pod, PodKey key,
                                                     const model::Container& container,
                                                     Resource resource,
                                                     const SourceHealth& health) const {
  if (has_runs_ == true)
    return runs_->of_running(key.hash, container.name, resource, *settings_,
                             health.fresh_since + lead_);
  const Estimator* known = estimator(container.name, resource);
  std::optional<UsageEstimate> found =
      known != nullptr ? known->estimate(key, *settings_, health.fresh_since + lead_)
                       : std::nullopt;
  if (!found) return estimate_without_source(pod, container, known, health);
  if (!health.healthy || known->series().latest_at() < latest_at_) found->complete = false;
  return found;
}

std::optional<UsageEstimate> WorkloadUsage::estimate_without_source(
    const model::Pod& pod, const model::Container& container, const Estimator* known,
    const SourceHealth& health) const {
  const ReplicaStats* sampled = known != nullptr ? known->replica(pod.name) : nullptr;
  // A new leader first gives its source time to answer.
  const Instant since =
      std::max({sampled != nullptr ? sampled->load().latest_at() - lead_ : Instant(),
                pod.created_at, first_refreshed_at_});
  if (since >= std::min(health.given_up_before, health.fresh_since) || !container.running)
    return std::nullopt;
  return UsageEstimate{.need = known != nullptr ? known->days_peak(pod.name) : 0,
                       .rule = model::Reason::kSourceDown,
                       .complete = false,
                       .start_seen = false};
}

std::vector<SeriesSummary> WorkloadUsage::summaries() const {
  std::vector<SeriesSummary> all;
  all.reserve(estimators_.size());
  for (const auto& [key, one] : estimators_) {
    const Usual* usual = usual_before_window(key);
    all.emplace_back(key.first, key.second, one->series().samples(), one->forecast(*settings_),
                     one->observed_peak(), one->learned_margin(*settings_), one->observed_risk(),
                     std::string(one->forecaster().name()),
                     std::string(one->forecaster().failure()), one->memory_summary(),
                     usual != nullptr ? usual->fixed : one->fixed_need());
  }
  return all;
}

WeekOfPeaks WorkloadUsage::peaks(Resource resource, Instant now) const {
  WeekOfPeaks week;
  for (const auto& [key, one] : estimators_) {
    if (key.second == resource &&
        (resource == Resource::kCpu || std::ranges::contains(memory_sharers_, key.first)))
      week.add(one->series(), now + lead_, one->counts_from());
  }
  return week;
}

ReplicaStats* WorkloadUsage::replica(PodKey pod, const std::string& container, Resource resource) {
  const auto known = find_estimator(estimators_, container, resource);
  return known == estimators_.end() ? nullptr : known->second->replica(pod);
}

const Estimator* WorkloadUsage::estimator(const std::string& container, Resource resource) const {
  const auto found = find_estimator(estimators_, container, resource);
  return found == estimators_.end() ? nullptr : found->second.get();
}

Duration WorkloadUsage::step() const {
  const auto longest = std::ranges::max_element(
      estimators_, {}, [](const auto& entry) { return entry.second->series().samples(); });
  return longest == estimators_.end() ? Duration() : longest->second->series().step();
}

std::optional<Instant> WorkloadUsage::latest_at() const {
  return estimators_.empty() ? std::nullopt : std::optional(latest_at_ - lead_);
}

void WorkloadUsage::clear() {
  estimators_.clear();
  before_window_.reset();
  signals_ = {};
  if (load_) load_->forget_samples();
  if (runs_) *runs_ = {};
  start_ups_ = {};
  latest_at_ = Instant::min();
  lead_ = {};
}

void WorkloadUsage::start_history_at(Instant at) {
  clear();
  history_start_ = at;
}

void WorkloadUsage::shift_clock(Duration jump) {
  for (auto& [key, estimator] : estimators_) estimator->shift_clock(jump);
}

void WorkloadUsage::archive_model_and_clock(Archive& archive) {
  model::Settings saved{.model = settings_->model};
  archive(saved.model, latest_at_, lead_);
  if (archive.has_version(4)) archive(history_start_);
  if (archive.is_reading()) settings_ = shared(saved);
}

void WorkloadUsage::archive_load(Archive& archive) { archive_if_present(archive, load_); }

void WorkloadUsage::archive_before_window(Archive& archive) {
  archive_if_present(archive, before_window_);
}

void WorkloadUsage::archive_runs(Archive& archive) {
  archive_if_present(archive, runs_);
  archive(has_runs_);
  archive.require(runs_ || has_runs_ != true);
}

void WorkloadUsage::archive_estimators(Archive& archive, Instant saved_at) {
  const size_t count = archive.count(estimators_.size());
  auto next = estimators_.begin();
  for (size_t i = 0; i < count && archive.sound(); ++i) {
    Key key = archive.is_reading() ? Key() : (next++)->first;
    archive(key.first, key.second);
    archive.require(std::ranges::contains(model::kResources, key.second) &&
                    !estimators_.contains(key));
    estimator_for(key).archive(archive, std::max<size_t>(kMostSavedReplicas / count, 2), saved_at);
  }
}

}  // namespace na::estimate
