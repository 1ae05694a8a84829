// The part of WorkloadUsage that keeps a window's usage out of history. Estimators go on learning
// in the window, so that pods grow with it, and are then put back as they were when it opened.

#include "base/archive.h"
#include "estimate/workload_usage.h"

namespace na::estimate {

void WorkloadUsage::follow_windows(Instant at) {
  if (settings_->windows.empty() && !before_window_) return;
  const auto effect = effect_of(settings_->windows, at);
  const bool ignored = effect && effect->ignores_usage;
  if (ignored && !before_window_) set_history_aside(at);
  if (!ignored && before_window_) restore_history(at);
}

void WorkloadUsage::set_history_aside(Instant at) {
  BeforeWindow& before = *(before_window_ = std::make_unique<BeforeWindow>());
  before.at = at;
  before.model = settings_->model;
  Archive archive = Archive::writing(before.bytes);
  archive_estimators(archive, at);
  archive_load(archive);
  for (const auto& [key, one] : estimators_)
    before.usual[key.first][key.second] = {one->usual_need(*settings_), one->fixed_need()};
}

void WorkloadUsage::restore_history(Instant at) {
  const std::unique_ptr<BeforeWindow> before = std::move(before_window_);
  if (before->model != settings_->model) return;
  auto estimators = std::exchange(estimators_, {});
  auto load = std::move(load_);
  Archive archive = Archive::reading(before->bytes, Archive::Trust::kForeign);
  archive.set_version(before->version);
  archive_estimators(archive, before->at);
  archive_load(archive);
  if (!archive.finished()) {
    estimators_ = std::move(estimators);
    load_ = std::move(load);
    return;
  }
  // Longer than any window, so only a clock that has jumped.
  if (at - before->at > 365 * kDay) return;
  for (const auto& [key, one] : estimators_) {
    if (one->series().latest_at() > before->at + lead_ - 1h) one->repeat_last_week(at + lead_ - 1s);
  }
}

const WorkloadUsage::Usual* WorkloadUsage::usual_before_window(const Key& key) const {
  if (!before_window_) return nullptr;
  const auto known = before_window_->usual.find(key.first);
  return known != before_window_->usual.end() ? &known->second[key.second] : nullptr;
}

double WorkloadUsage::usual_need(const std::string& container, model::Resource resource) const {
  if (const Usual* usual = usual_before_window({container, resource})) return usual->need;
  const Estimator* known = estimator(container, resource);
  return known != nullptr ? known->usual_need(*settings_) : 0;
}

}  // namespace na::estimate
