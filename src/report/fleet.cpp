#include "report/fleet.h"

#include <algorithm>

namespace na::report {

using backtest::Recommender;
using backtest::Review;
using model::Resource;

double Prices::monthly(Resource resource, double amount) const {
  constexpr double kHours = 730;
  return amount / (resource == Resource::kCpu ? 1e3 : model::kGi) * hourly[resource] * kHours;
}

std::optional<double> promise_of(const model::Settings& settings) {
  return settings.headroom_percent ? std::nullopt : std::optional(settings.risk_percent / 100);
}

std::vector<Recommender> Fleet::rules() const {
  bool resized = false;
  bool fixed = false;
  for (const Review& review : reviews) {
    for (const Resource resource : model::kResources) {
      const std::optional<backtest::Finding>& finding = review.findings[resource];
      if (!finding) continue;
      const std::optional<backtest::Outcome>& today = finding->rules[Recommender::kToday];
      resized = resized || (today && today->request != finding->without_us()->request);
      fixed = fixed || finding->fixed;
    }
  }
  std::vector<Recommender> all(std::from_range, backtest::kRecommenders);
  if (resized) all.push_back(Recommender::kTemplate);
  if (fixed) all.push_back(Recommender::kFixed);
  return all;
}

Recommender Fleet::baseline() const {
  if (reviews.empty()) return Recommender::kToday;
  if (std::ranges::contains(rules(), Recommender::kTemplate)) return Recommender::kTemplate;
  const auto& [cpu, memory] = reviews.front().findings;
  return (cpu && cpu->rules[Recommender::kToday]) || (memory && memory->rules[Recommender::kToday])
             ? Recommender::kToday
             : Recommender::kVpa;
}

bool Fleet::is_under_sized(const Review& review, Resource resource) const {
  return backtest::is_under_sized(review, resource, promise.value_or(0.01));
}

bool Fleet::is_under_sized(const Review& review) const {
  return is_under_sized(review, Resource::kCpu) || is_under_sized(review, Resource::kMemory);
}

double Fleet::monthly_freed(const Review& review, Resource resource) const {
  const std::optional<backtest::Finding>& finding = review.findings[resource];
  if (!finding || !finding->rules[Recommender::kOurs]) return 0;
  const backtest::Outcome* before = finding->without_us();
  if (before == nullptr) before = &*finding->rules[Recommender::kVpa];
  return static_cast<double>(review.replicas) *
         prices.monthly(resource,
                        before->reserved() - finding->rules[Recommender::kOurs]->reserved());
}

double Fleet::monthly_freed(const Review& review) const {
  return monthly_freed(review, Resource::kCpu) + monthly_freed(review, Resource::kMemory);
}

void Fleet::rank() {
  std::ranges::stable_sort(reviews, std::greater(), [&](const Review& review) {
    double unmet = 0;
    for (const Resource resource : model::kResources) {
      if (is_under_sized(review, resource))
        unmet += review.findings[resource]->without_us()->score.unmet;
    }
    return std::tuple(is_under_sized(review), review.oom_kills.size(), unmet,
                      monthly_freed(review));
  });
}

std::optional<Total> total_of(const Fleet& fleet, Recommender rule, const ReviewFilter& only) {
  std::optional<Total> total;
  for (const Resource resource : model::kResources) {
    double count = 0;
    for (const Review& review : fleet.reviews) {
      const std::optional<backtest::Finding>& finding = review.findings[resource];
      if (!finding || !finding->rules[rule] || (only && !only(review))) continue;
      if (!total) total.emplace();
      const backtest::Outcome& outcome = *finding->rules[rule];
      total->amount[resource] += static_cast<double>(review.replicas) * outcome.reserved();
      total->risk[resource] += (outcome.score.risk(resource) - total->risk[resource]) / ++count;
    }
    if (total) total->monthly_cost += fleet.prices.monthly(resource, total->amount[resource]);
  }
  return total;
}

std::vector<Subtotal> subtotals_of(const Fleet& fleet, std::string Review::* by) {
  std::map<std::string, size_t> counts;
  for (const Review& review : fleet.reviews) ++counts[review.*by];
  const std::vector<Recommender> rules = fleet.rules();
  std::vector<Subtotal> all;
  for (const auto& [name, count] : counts) {
    Subtotal& one = all.emplace_back(name, count);
    for (const Recommender rule : rules)
      one.rules[rule] = total_of(fleet, rule, [&](const Review& own) { return own.*by == name; });
  }
  return all;
}

}  // namespace na::report
