#include "estimate/usage_by_day.h"

#include <algorithm>
#include <ranges>

namespace na::estimate {
namespace {

/// Next week is not last week. docs/export.md has the risk that this margin leaves.
constexpr double kFixedCpuMargin = 1.2;

}  // namespace

void UsageByDay::add(Instant at, history::Code usage) {
  if (usage == history::kNoCode) return;
  const auto age = static_cast<size_t>(std::max<Duration>(until_ - at, 0s) / kDay);
  by_age_.resize(std::max(by_age_.size(), age + 1));
  Day& day = by_age_[age];
  day.first_at = std::min(day.first_at, at);
  if (resource_ == model::Resource::kCpu || day.samples.empty()) day.samples.push_back(usage);
  day.samples.back() = std::max(day.samples.back(), usage);
}

UsageByDay::Days UsageByDay::days() const {
  Days days;
  for (const Day& day : by_age_ | std::views::reverse) {
    if (!day.samples.empty()) days.push_back(&day);
  }
  return days;
}

size_t UsageByDay::whole_days(const Days& days) const {
  if (days.empty()) return 0;
  return days.size() - ((until_ - days.front()->first_at) % kDay < kDay - 1h ? 1 : 0);
}

double UsageByDay::need_of(const Days& days, const model::Settings& settings) const {
  std::vector<history::Code> samples;
  for (const Day* day : days) samples.append_range(day->samples);
  const bool is_cpu = resource_ == model::Resource::kCpu;
  const double above = is_cpu ? settings.risk_percent / 100 : 0;
  const auto level =
      samples.end() - 1 - static_cast<std::ptrdiff_t>(above * static_cast<double>(samples.size()));
  std::ranges::nth_element(samples, level);
  const double least = is_cpu ? kFixedCpuMargin : kLastingMargin;
  return history::decode(*level) * std::max(least, 1 + settings.headroom_percent.value_or(0) / 100);
}

std::optional<FixedNeed> UsageByDay::fixed_need(const model::Settings& settings) const {
  Days all = days();
  FixedNeed fixed{.days = static_cast<std::int16_t>(whole_days(all))};
  if (fixed.days < 2) return std::nullopt;
  fixed.need = static_cast<float>(need_of(all, settings));
  history::Code peak = history::kNoCode;
  for (const Day* day : all) peak = std::max(peak, std::ranges::max(day->samples));
  fixed.peak = static_cast<float>(history::decode(peak));
  all.resize(all.size() - fixed.tested_days());
  const auto least = static_cast<double>(settings.policies[resource_].min);
  fixed.risk = static_cast<float>(risk_of(std::max(need_of(all, settings), least)));
  return fixed;
}

double UsageByDay::risk_of(double request) const {
  const Days all = days();
  const history::Code level = history::encode(request);
  double samples = 0;
  double above = 0;
  for (const Day* day : all | std::views::reverse | std::views::take(whole_days(all) / 2)) {
    samples += static_cast<double>(day->samples.size());
    above += static_cast<double>(
        std::ranges::count_if(day->samples, [&](history::Code code) { return code > level; }));
  }
  return above / samples;
}

}  // namespace na::estimate
