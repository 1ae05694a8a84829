#include "backtest/peers.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "backtest/recommenders.h"

namespace na::backtest {
namespace {

using model::Amount;

Amount scaled(Amount amount, double factor) {
  return static_cast<Amount>(std::min(static_cast<double>(amount) * factor, 1e14));
}

template <class Recommender>
Requests replay_peer(const history::Trace& trace, const auto&... tuning) {
  Requests requests(trace.rows.size());
  for (const model::Resource resource : model::kResources) {
    Recommender rule(resource, tuning...);
    Amount request = 0;
    for (size_t i = 0; i < trace.rows.size(); ++i) {
      const auto& row = trace.rows[i];
      const bool repeated = i > 0 && row.at == trace.rows[i - 1].at;
      requests[i][resource] = repeated ? requests[i - 1][resource] : request;
      if (!repeated && !history::is_gap(row.usage[resource]))
        request = rule.advance(row.at, row.usage[resource]);
    }
  }
  return requests;
}

}  // namespace

VpaRecommender::Estimate VpaRecommender::advance(Instant at, double usage) {
  histogram_.add(at, usage);
  if (!first_at_) first_at_ = at;
  latest_at_ = at;
  const auto with_margin = [&](double share) {
    const Amount percentile = histogram_.percentile(share);
    return percentile + scaled(percentile, tuning_.margin);
  };
  // VPA samples every minute, whatever the trace's step, so its confidence is the age in days.
  const double confidence = std::max(seconds(age()) / seconds(kDay), 1e-9);
  return {scaled(with_margin(0.5), std::pow(1 + 0.001 / confidence, -2)),
          with_margin(tuning_.percentile),
          scaled(with_margin(std::max(0.95, tuning_.percentile)), 1 + 1 / confidence)};
}

Amount Vpa::advance(Instant at, double usage) {
  const auto [lower, target, upper] = recommender_.advance(at, usage);
  target_ = target;
  const bool drifted = recommender_.age() >= 12h && std::abs(target - request_) * 10 >= request_;
  if (request_ == 0 || request_ < lower || request_ > upper || drifted) request_ = target;
  return request_;
}

Amount tortoise_proposal(Amount request, Amount recommended) {
  constexpr double kBuffer = 0.1;
  const auto current = static_cast<double>(request);
  const double buffered = static_cast<double>(recommended) * (1 + kBuffer);
  if (buffered > current) return static_cast<Amount>(buffered * (1 + kBuffer));
  if (current * (1 - kBuffer) / (1 + kBuffer) <= buffered) return request;
  return std::max(static_cast<Amount>(buffered), scaled(request, 0.8));
}

Amount Tortoise::advance(Instant at, double usage) {
  const auto [lower, target, upper] = recommender_.advance(at, usage);
  if (sticky_ <= target || sticky_ >= upper) sticky_ = target;
  const Amount proposal = tortoise_proposal(request_, sticky_);
  if (proposal > request_ || (proposal < request_ && at - changed_at_ >= 1h)) {
    request_ = proposal;
    changed_at_ = at;
  }
  return request_;
}

Amount Krr::advance(Instant at, double usage, const std::string& pod) {
  const auto second_of = [](Instant time) {
    return static_cast<std::uint32_t>(std::max(unix_seconds(time), 0.0));
  };
  std::deque<Sample>& own = samples_[pod];
  // Of memory only the peak counts, which no sample can be once a later one is higher.
  while (resource_ == model::Resource::kMemory && !own.empty() && own.back().usage <= usage)
    own.pop_back();
  own.emplace_back(second_of(at), static_cast<float>(usage));
  if (!ran_at_) ran_at_ = at;
  // On its first day it runs whenever the history has doubled, so that a short one is no handicap.
  if (!has_run_ && std::has_single_bit(++first_samples_)) request_ = target();
  if (at - *ran_at_ < kDay) return request_;

  ran_at_ = at;
  has_run_ = true;
  for (auto& [name, samples] : samples_) {
    while (!samples.empty() && samples.front().second < second_of(at - 14 * kDay))
      samples.pop_front();
  }
  return request_ = target();
}

Amount Krr::target() const {
  double most = 0;
  for (const auto& [pod, samples] : samples_) {
    if (samples.empty()) continue;
    auto values = samples | std::views::transform(&Sample::usage) | std::ranges::to<std::vector>();
    const auto p95 = values.begin() + std::llround(0.95 * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, p95);
    most = std::max(most, resource_ == model::Resource::kCpu ? *p95 : 1.15 * samples.front().usage);
  }
  return round_up(resource_, most);
}

Requests replay_vpa(const history::Trace& trace, VpaTuning tuning) {
  return replay_peer<Vpa>(trace, tuning);
}
Requests replay_tortoise(const history::Trace& trace) { return replay_peer<Tortoise>(trace); }
Requests replay_krr(const history::Trace& trace) { return replay_peer<Krr>(trace); }

}  // namespace na::backtest
