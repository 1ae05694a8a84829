#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backtest/score.h"

namespace na::backtest {

inline constexpr std::array<std::string_view, 4> kRuleNames{"ours", "vpa", "krr", "tortoise"};

/// One for each of `kRuleNames`.
using Scores = std::array<Score, kRuleNames.size()>;

/// One series, sized by every rule.
struct Backtest {
  std::string name;
  std::string set;  ///< The folder that it was found in.
  Duration step{};
  model::PerResource<std::optional<Scores>> scores;
};

/// `step` is the forecast's. Nothing for a resource of which the trace is too short.
model::PerResource<std::optional<Scores>> score_every_rule(const history::Trace& trace,
                                                           const Requests& ours, Duration step);

struct SetSummary {
  model::Resource resource{};
  std::string set;
  size_t series = 0;
  Scores scores;
};

/// By resource, then set.
std::vector<SetSummary> summarise(std::span<const Backtest> backtests);

/// A series on which a peer did better, or on which we broke our promise.
struct Loss {
  std::string name;
  model::Resource resource{};
  Score ours;
  std::string_view winner;  ///< Empty if only the promise was broken.
  Score theirs;
};

/// The worst come first.
std::vector<Loss> find_losses(std::span<const Backtest> backtests, std::optional<double> promise);

}  // namespace na::backtest
