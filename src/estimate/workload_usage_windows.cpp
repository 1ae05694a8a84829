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
  if (!ignored && before_window_) restore_history();
}

void WorkloadUsage::set_history_aside(Instant at) {
  BeforeWindow& before = *(before_window_ = std::make_unique<BeforeWindow>());
  before.at = at;
  before.model = settings_->model;
  Archive archive = Archive::writing(before.bytes);
  archive_estimators(archive, at);
  archive_load(archive);
  for (const auto& [key, one] : estimators_)
    before.usual_needs[key.first][key.second] = one->usual_need(*settings_);
}

void WorkloadUsage::restore_history() {
  const std::unique_ptr<BeforeWindow> before = std::move(before_window_);
  if (before->model != settings_->model) return;
  auto estimators = std::exchange(estimators_, {});
  auto load = std::move(load_);
  Archive archive = Archive::reading(before->bytes, Archive::Trust::kForeign);
  archive.set_version(before->version);
  archive_estimators(archive, before->at);
  archive_load(archive);
  if (archive.finished()) return;
  estimators_ = std::move(estimators);
  load_ = std::move(load);
}

double WorkloadUsage::usual_need(const std::string& container, model::Resource resource) const {
  if (before_window_) {
    const auto known = before_window_->usual_needs.find(container);
    return known != before_window_->usual_needs.end() ? known->second[resource] : 0;
  }
  const Estimator* known = estimator(container, resource);
  return known != nullptr ? known->usual_need(*settings_) : 0;
}

}  // namespace na::estimate
