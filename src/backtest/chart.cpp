#include "backtest/chart.h"

namespace na::backtest {
namespace {

Chart::Point busier(const Chart::Point& a, const Chart::Point& b) {
  return std::isnan(a.usage) || b.usage > a.usage ? b : a;
}

}  // namespace

Band band_of(const estimate::WorkloadUsage& usage, std::string_view pod,
             const std::string& container, model::Resource resource) {
  const estimate::Estimator* estimator = usage.estimator(container, resource);
  if (estimator == nullptr || !estimator->can_forecast()) return {};
  const double high = estimator->forecast(*usage.settings())->peak;
  const double low = estimator->forecaster().paths(estimator->series(), 1).front().values.front();
  const estimate::ReplicaStats* replica = estimator->replica(pod);
  const auto scaled = [&](double typical) {
    return static_cast<float>(replica != nullptr ? replica->load().scale(typical) : typical);
  };
  return {scaled(std::min(low, high)), scaled(high)};
}

void Chart::add(Instant at, const Point& point) {
  if (points_.empty()) from_ = at;
  const auto index = [&] { return static_cast<size_t>((at - from_ + width_ / 4) / width_); };
  while (index() >= most_points_) {
    points_.resize((points_.size() + 1) / 2 * 2);
    for (size_t i = 0; i < points_.size() / 2; ++i)
      points_[i] = busier(points_[2 * i], points_[2 * i + 1]);
    points_.resize(points_.size() / 2);
    width_ *= 2;
  }
  points_.resize(std::max(points_.size(), index() + 1));
  points_[index()] = busier(points_[index()], point);
}

}  // namespace na::backtest
