#pragma once

#include <optional>
#include <string>

#include "api/crd/spec.h"
#include "base/result.h"

namespace na::cli {

inline constexpr std::string_view kRiskNotes =
    "The CPU risk is promised for mean usage over each --step, one minute by default.\n"
    "Shorter bursts exceed the request more often; a shorter --step covers them.";

/// Settings for an offline command: those of a manifest, with flags over them.
struct SizingFlags {
  std::string manifest;
  std::optional<double> risk_percent;
  std::optional<double> headroom_percent;
  std::optional<double> min_change_percent;
  std::optional<int> horizon;
  std::optional<Duration> step;
  std::optional<model::ForecastModel> model;
  std::optional<model::LimitPolicy> limits;
  std::optional<model::Strategy> strategy;
  std::optional<model::NodeRoomPolicy> node_room;
  std::optional<model::MemoryHeadroom> memory_headroom;
  std::optional<model::WithHpa> with_hpa;
  bool replicas_ahead = false;
};

struct Sizing {
  /// What was asked for: the manifest's, changed only where a flag says so. No flag adds to what a
  /// manifest resizes. Without one, it resizes both resources of every container.
  api::Spec spec;
  /// The same for both resources of every container, as a backtest of anything else would show
  /// nothing.
  model::Settings backtest;
};

Result<Sizing> sizing_from(const SizingFlags& flags);

}  // namespace na::cli
