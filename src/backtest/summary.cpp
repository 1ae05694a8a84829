#include "backtest/summary.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace na::backtest {

using model::Resource;

std::vector<SetSummary> summarise(std::span<const Review> reviews) {
  std::map<std::pair<Resource, std::string>, std::vector<const Finding*>> groups;
  for (const Review& review : reviews) {
    for (const Resource resource : model::kResources) {
      if (review.findings[resource])
        groups[{resource, review.ns}].push_back(&*review.findings[resource]);
    }
  }
  std::vector<SetSummary> summaries;
  for (const auto& [key, findings] : groups) {
    const auto combined = [&](const auto& score_of) {
      return combine(findings | std::views::transform(score_of) | std::ranges::to<std::vector>());
    };
    SetSummary& summary = summaries.emplace_back(key.first, key.second, findings.size());
    for (const Recommender rule : kRecommendersOfFiles)
      summary.scores[rule] = combined([&](const Finding* one) { return one->rules[rule]->score; });
    std::vector<VpaTrial> trials;
    for (size_t i = 0; i < findings.front()->vpa_trials.size(); ++i) {
      const Score score = combined([&](const Finding* one) { return one->vpa_trials[i]; });
      trials.emplace_back(vpa_tunings()[i], score.risk(key.first), score.reserved);
    }
    if (!trials.empty())
      summary.tuned_vpa = tune_vpa(trials, summary.scores[Recommender::kOurs].risk(key.first));
  }
  return summaries;
}

std::vector<Loss> find_losses(std::span<const Review> reviews, std::optional<double> promise) {
  std::vector<Loss> losses;
  for (const Review& review : reviews) {
    for (const Resource resource : model::kResources) {
      const std::optional<Finding>& finding = review.findings[resource];
      if (!finding || lost_to(*finding, resource, promise).empty()) continue;
      const std::optional<Recommender> winner = better_than_ours(*finding, resource);
      losses.emplace_back(review.workload, resource, finding->rules[Recommender::kOurs]->score,
                          winner, finding->rules[winner.value_or(Recommender::kOurs)]->score);
    }
  }
  std::ranges::stable_sort(losses, {}, [](const Loss& loss) {
    return std::pair(loss.resource, loss.theirs.reserved / loss.ours.reserved);
  });
  return losses;
}

}  // namespace na::backtest
