#include "backtest/summary.h"

#include <algorithm>
#include <map>

namespace na::backtest {

using model::Resource;

std::vector<SetSummary> summarise(std::span<const Review> reviews) {
  std::map<std::pair<Resource, std::string>, PerRecommender<std::vector<Score>>> groups;
  for (const Review& review : reviews) {
    for (const Resource resource : model::kResources) {
      if (!review.findings[resource]) continue;
      for (const Recommender rule : kRecommendersOfFiles)
        groups[{resource, review.ns}][rule].push_back(
            review.findings[resource]->rules[rule]->score);
    }
  }
  std::vector<SetSummary> summaries;
  for (const auto& [key, scores] : groups) {
    SetSummary& summary =
        summaries.emplace_back(key.first, key.second, scores[Recommender::kOurs].size());
    for (const Recommender rule : kRecommendersOfFiles)
      summary.scores[rule] = combine(scores[rule]);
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
