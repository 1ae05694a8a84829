#include "backtest/backtest.h"

#include <algorithm>
#include <map>

namespace na::backtest {
namespace {

using model::Resource;

std::optional<Loss> loss_on(const Backtest& backtest, Resource resource,
                            std::optional<double> promise) {
  const Scores& scores = *backtest.scores[resource];
  Loss loss{backtest.name, resource, scores.front(), "", scores.front()};
  for (size_t peer = 1; peer < scores.size(); ++peer) {
    if (!beats(scores.at(peer), loss.ours, resource) ||
        scores.at(peer).reserved > loss.theirs.reserved)
      continue;
    loss.winner = kRuleNames.at(peer);
    loss.theirs = scores.at(peer);
  }
  const bool broken = resource == Resource::kCpu && promise && breaks_promise(loss.ours, *promise);
  return broken || !loss.winner.empty() ? std::optional(loss) : std::nullopt;
}

}  // namespace

model::PerResource<std::optional<Scores>> score_every_rule(const history::Trace& trace,
                                                           const Requests& ours, Duration step) {
  const std::array requests{ours, replay_vpa(trace), replay_krr(trace), replay_tortoise(trace)};
  model::PerResource<std::optional<Scores>> all;
  for (const Resource resource : model::kResources) {
    if (!score(trace, ours, resource, step)) continue;
    std::ranges::transform(requests, all[resource].emplace().begin(), [&](const Requests& made) {
      return *score(trace, made, resource, step);
    });
  }
  return all;
}

std::vector<SetSummary> summarise(std::span<const Backtest> backtests) {
  std::map<std::pair<Resource, std::string>, std::array<std::vector<Score>, kRuleNames.size()>>
      groups;
  for (const Backtest& backtest : backtests) {
    for (const Resource resource : model::kResources) {
      for (size_t rule = 0; backtest.scores[resource] && rule < kRuleNames.size(); ++rule) {
        groups[{resource, backtest.set}].at(rule).push_back(backtest.scores[resource]->at(rule));
      }
    }
  }
  std::vector<SetSummary> summaries;
  for (const auto& [key, by_rule] : groups) {
    SetSummary& summary = summaries.emplace_back(key.first, key.second, by_rule.front().size());
    std::ranges::transform(by_rule, summary.scores.begin(), combine);
  }
  return summaries;
}

std::vector<Loss> find_losses(std::span<const Backtest> backtests, std::optional<double> promise) {
  std::vector<Loss> losses;
  for (const Backtest& backtest : backtests) {
    for (const Resource resource : model::kResources) {
      if (!backtest.scores[resource]) continue;
      if (const auto loss = loss_on(backtest, resource, promise)) losses.push_back(*loss);
    }
  }
  std::ranges::stable_sort(losses, {}, [](const Loss& loss) {
    return std::pair(loss.resource, loss.theirs.reserved / loss.ours.reserved);
  });
  return losses;
}

}  // namespace na::backtest
