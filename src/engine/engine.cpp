#include "engine/sizer.h"

#include <algorithm>

#include "base/archive.h"
#include "base/text.h"

namespace na::engine {
namespace {

using model::Resource;

/// Containers get renamed and removed; after this long none of their history would be left anyway.
constexpr Duration kContainerMemory = 14 * kDay;

/// A fresh sample is never this much older than the one before, unless the clock was set back.
constexpr Duration kMostDisorder = 3min;
/// Of all series together, which keeps a checkpoint near 8 KiB however many pods there are.
constexpr size_t kMostSavedReplicas = 40;

const model::Container* container_of(const history::Reading& reading, const model::Target* target) {
  if (target == nullptr) return nullptr;
  const auto pod = std::ranges::lower_bound(target->pods, reading.pod, {}, &model::Pod::name);
  if (pod == target->pods.end() || (*pod)->name != reading.pod) return nullptr;
  return find_container((*pod)->containers, reading.container);
}

estimate::Control control_after(const sizing::ResourcePlan& item, ApplyResult result) {
  const sizing::SizeDecision& decision = item.decision;
  if (result == ApplyResult::kAdvice || !item.replacement) return estimate::Control::kAdvised;
  const bool bound = !item.replacement->resizable ||
                     decision.recommended.reason == model::Reason::kMaximum ||
                     decision.reason == model::Reason::kResizePending ||
                     decision.reason == model::Reason::kManualRaise;
  return result != ApplyResult::kApplied || bound || is_obstacle(decision.reason)
             ? estimate::Control::kHeld
             : estimate::Control::kFollowsPlan;
}

}  // namespace

void Sizer::reconfigure(const model::Settings& settings) {
  const bool same_model = settings.model == settings_->model;
  settings_ = shared(settings);
  if (same_model) return;
  for (auto& [key, estimator] : estimators_) {
    estimator.replace_forecaster(forecasters_(settings_->model, key.second), *settings_);
  }
}

void Sizer::observe(const history::Frame& frame, const model::Target* present) {
  if (frame.readings.empty()) return;
  if (present != nullptr && frame.at + lead_ + kMostDisorder < latest_at_)
    lead_ = latest_at_ - frame.at + 1s;
  const Instant at = frame.at + lead_;
  std::map<Key, std::vector<estimate::Sample>> samples;
  for (const history::Reading& reading : frame.readings) {
    const model::Container* container = container_of(reading, present);
    for (const Resource resource : model::kResources) {
      const double usage = history::usage_or_gap(resource, reading.usage[resource]);
      if (history::is_gap(usage) || !settings_->collected[resource]) continue;
      std::vector<estimate::Sample>& of_replicas = samples[{reading.container, resource}];
      if (present != nullptr) of_replicas.reserve(present->pods.size());
      estimate::Sample& sample = of_replicas.emplace_back(reading.pod, usage);
      if (container == nullptr) continue;
      if (container->in_force) sample.in_force = (*container->in_force)[resource];
      if (container->started_at) sample.started_at = *container->started_at + lead_;
    }
  }
  for (auto& [key, of_replicas] : samples) {
    auto known = estimators_.find(key);
    if (known == estimators_.end()) {
      known = estimators_.try_emplace(key, key.second, forecasters_(settings_->model, key.second))
                  .first;
    }
    known->second.observe(at, of_replicas, *settings_);
  }
  latest_at_ = std::max(latest_at_, at);
  std::erase_if(estimators_, [&](const auto& entry) {
    return entry.second.series().latest_at() + kContainerMemory < at;
  });
}

void Sizer::revise() {
  for (auto& [key, estimator] : estimators_) estimator.revise(*settings_);
}

estimate::ReplicaStats* Sizer::replica(const std::string& pod, const std::string& container,
                                       Resource resource) {
  const auto known = estimators_.find({container, resource});
  return known == estimators_.end() ? nullptr : known->second.replica(pod);
}

void Sizer::watch(const model::Target& target, Instant now) {
  const auto recent_memory = [&](const model::Pod& pod, const model::Container& container) {
    const estimate::ReplicaStats* known = replica(pod.name, container.name, Resource::kMemory);
    return known != nullptr ? known->load().recent_peak() : 0;
  };
  events_.observe(target, *settings_, recent_memory, now);

  std::vector<estimate::LivePod> pods;
  pods.reserve(target.pods.size());
  for (const auto& pod : target.pods) pods.emplace_back(stable_hash(pod->name), pod->resized_at);
  std::ranges::sort(pods, {}, &estimate::LivePod::pod);
  // A query of one's own has no target, and its one replica no pod.
  const bool names_return = target.kind.traits().stable_names || target.name.empty();
  if (!first_watched_at_) first_watched_at_ = now;
  for (auto& [key, estimator] : estimators_)
    estimator.sync_live_pods(pods, names_return, *first_watched_at_);
}

void Sizer::shift_clock(Duration jump) {
  for (auto& [key, estimator] : estimators_) estimator.shift_clock(jump);
}

std::optional<Instant> Sizer::latest_at() const {
  return estimators_.empty() ? std::nullopt : std::optional(latest_at_ - lead_);
}

void Sizer::forget_usage() {
  estimators_.clear();
  latest_at_ = Instant::min();
  lead_ = {};
}

std::optional<estimate::UsageEstimate> Sizer::estimate_without_source(
    const model::Pod& pod, const model::Container& container, const estimate::Estimator* known,
    SourceHealth health) const {
  const estimate::ReplicaStats* sampled = known != nullptr ? known->replica(pod.name) : nullptr;
  // A new leader first gives its source time to answer.
  const Instant since =
      std::max({sampled != nullptr ? sampled->load().latest_at() - lead_ : Instant(),
                pod.created_at, first_watched_at_.value_or(Instant::max())});
  if (since >= std::min(health.given_up_before, health.fresh_since) || !container.running)
    return std::nullopt;
  return estimate::UsageEstimate{.need = known != nullptr ? known->days_peak(pod.name) : 0,
                                 .rule = model::Reason::kSourceDown,
                                 .complete = false,
                                 .start_seen = false};
}

sizing::Plan Sizer::plan(const model::Target& target, SourceHealth health,
                         model::ResizeSupport support, Instant now) const {
  const auto estimates = [&](const model::Pod& pod, const model::Container& container,
                             Resource resource) -> std::optional<estimate::UsageEstimate> {
    const estimate::Estimator* known = estimator(container.name, resource);
    std::optional<estimate::UsageEstimate> estimate =
        known != nullptr ? known->estimate(pod.name, *settings_, health.fresh_since + lead_)
                         : std::nullopt;
    if (!estimate) return estimate_without_source(pod, container, known, health);
    if (!health.healthy || known->series().latest_at() < latest_at_) {
      estimate->complete = false;
    }
    return estimate;
  };
  return sizing::plan(target, std::cref(estimates), *settings_, support, now, events_);
}

void Sizer::settle(const sizing::PodPlan& plan, ApplyResult result, Instant now) {
  for (const sizing::ResourcePlan& item : plan.items) {
    estimate::ReplicaStats* known = replica(plan.pod->name, item.container->name, item.resource);
    if (known == nullptr) continue;
    known->set_control(control_after(item, result));
    if (result >= ApplyResult::kUnknown && item.decision.next.request < item.before().request) {
      known->record_cut(now);
    }
  }
  if (result >= ApplyResult::kRefused) events_.settle(plan, result != ApplyResult::kApplied, now);
}

const estimate::Estimator* Sizer::estimator(const std::string& container, Resource resource) const {
  const auto found = estimators_.find({container, resource});
  return found == estimators_.end() ? nullptr : &found->second;
}

std::string_view Sizer::model_failure() const {
  for (const auto& [key, estimator] : estimators_) {
    if (const auto failure = estimator.forecaster().failure(); !failure.empty()) return failure;
  }
  return {};
}

const estimate::Estimator* Sizer::longest() const {
  const auto found = std::ranges::max_element(
      estimators_, {}, [](const auto& entry) { return entry.second.series().samples(); });
  return found == estimators_.end() ? nullptr : &found->second;
}

void Sizer::archive(Archive& archive, Instant saved_at) {
  model::Settings saved{.model = settings_->model};
  archive(saved.model, latest_at_, lead_, events_);
  if (archive.is_reading()) settings_ = shared(saved);
  const size_t count = archive.count(estimators_.size());
  auto next = estimators_.begin();
  for (size_t i = 0; i < count && archive.sound(); ++i, ++next) {
    Key key = archive.is_reading() ? Key() : next->first;
    archive(key.first, key.second);
    if (archive.is_reading()) {
      archive.require(key.second <= Resource::kMemory && !estimators_.contains(key));
      next = estimators_.try_emplace(key, key.second, forecasters_(settings_->model, key.second))
                 .first;
    }
    next->second.archive(archive, std::max<size_t>(kMostSavedReplicas / count, 2), saved_at);
  }
}

}  // namespace na::engine
