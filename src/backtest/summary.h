#pragma once

#include <span>

#include "backtest/review.h"
#include "backtest/tuned_vpa.h"

// What many reviews of files come to.

namespace na::backtest {

struct SetSummary {
  model::Resource resource{};
  std::string set;
  size_t series = 0;
  PerRecommender<Score> scores;
  std::optional<TunedVpa> tuned_vpa;  ///< To our risk, if that was tried. Its cost is `reserved`.
};
/// By resource, then set.
std::vector<SetSummary> summarise(std::span<const Review> reviews);

/// A series on which a peer did better, or on which we broke our promise.
struct Loss {
  std::string name;
  model::Resource resource{};
  Score ours;
  std::optional<Recommender> winner;  ///< Unset if only the promise was broken.
  Score theirs;
};
/// The worst come first.
std::vector<Loss> find_losses(std::span<const Review> reviews, std::optional<double> promise);

}  // namespace na::backtest
