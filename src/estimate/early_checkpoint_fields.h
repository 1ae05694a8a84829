#pragma once

#include "base/statistics.h"
#include "forecast/calibrator.h"
#include "forecast/daily_peaks.h"
#include "forecast/start_up.h"
#include "history/held_peak.h"

namespace na::estimate {

/// Versions 1 and 2 of a checkpoint's usage have both resources' fields for each resource.
struct EarlyCheckpointFields {
  forecast::Calibrator calibrator;
  forecast::DailyPeaks peaks;
  forecast::StartUp start_up;
  RunningMean observed_risk;
  history::HeldPeak of_gone_pods;
};

}  // namespace na::estimate
