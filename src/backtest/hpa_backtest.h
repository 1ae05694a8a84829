#pragma once

#include "backtest/fleet/run.h"
#include "model/settings.h"

// One workload's total load under its HPA, with and without us. Nodes always have room.
namespace na::backtest {

enum class HpaRule : std::uint8_t { kPlain, kCoexist, kAhead, kCoexistAndAhead, kAverageValue };
inline constexpr auto kHpaRules = std::to_array<EnumName<HpaRule>>({
    {HpaRule::kPlain, "plain"},
    {HpaRule::kCoexist, "coexist"},
    {HpaRule::kAhead, "ahead"},
    {HpaRule::kCoexistAndAhead, "coexist+ahead"},
    {HpaRule::kAverageValue, "average-value"},
});

struct HpaOutcome {
  HpaRule rule{};
  ReplicaScore score;
  double cpu_short = 0;  ///< The share of pods' samples above their request.
  double resizes = 0;    ///< For each pod and day.
};

/// A lower `minReplicas`, and what the plain HPA would have done with it.
struct LowerMinimum {
  int replicas = 0;
  ReplicaScore score;
};

struct HpaBacktest {
  std::vector<HpaOutcome> outcomes;  ///< The plain HPA's is first.
  int peak_replicas = 0;             ///< That the load has called for.
  double above_maximum = 0;          ///< The share of time in which that was more than it may have.
  std::optional<LowerMinimum> lower_minimum;  ///< If the load has seldom needed the present one.

  /// Null if that rule does not apply to this HPA.
  const HpaOutcome* find(HpaRule rule) const;
};

/// `fleet` has one workload, with an HPA; its nodes are ignored. Of `settings`, those for the HPA
/// are too. If its CPU is not `sized`, the rules that would size it are left out.
HpaBacktest backtest_hpa(Fleet fleet, model::Settings settings);

/// What is shown of one HPA, whichever command looked at it.
struct HpaReview {
  std::string ns;  ///< For a file, its set.
  std::string workload;
  model::Hpa hpa;
  model::Amount request = 0;  ///< Of what its CPU metric covers, without us.
  Duration start_up{};
  std::optional<HpaBacktest> backtest;  ///< Unset without a history or a CPU metric.
  std::string why_not_sized;            ///< If the backtest leaves its requests alone.
  /// A command that turns its CPU targets into `AverageValue`s, if any are not.
  std::string patch;
};

}  // namespace na::backtest
