#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "forecast/ramps.h"
#include "history/series.h"
#include "model/settings.h"

namespace na::forecast {

/// A forecaster is asked nothing about a series with fewer samples.
inline constexpr std::int64_t kFewestSamples = 16;

/// One quantile of usage at each coming step.
struct QuantilePath {
  double level = 0;
  std::vector<double> values;
};

/// How much a series is about to need, and when.
struct Forecast {
  double peak = 0;
  Instant until;             ///< The peak is of the time up to this.
  std::optional<Ramp> ramp;  ///< One that usage has yet to climb. The peak includes it.
};

/// Predicts one series. It knows nothing of requests or risk.
class Forecaster {
 public:
  virtual ~Forecaster() = default;

  /// The model behind the latest forecast.
  virtual std::string_view name() const = 0;

  /// Call after each step of the series. Returns about the 0.9 quantile of its peak over `horizon`.
  virtual double advance(const history::Series& series, Duration horizon) = 0;

  /// Between steps: a newer peak, if a model has answered since.
  virtual std::optional<double> revise(const history::Series& /*series*/, Duration /*horizon*/) {
    return std::nullopt;
  }

  /// The recurring ramp that the latest forecast expects, if any.
  virtual std::optional<Ramp> next_ramp(const history::Series& /*series*/,
                                        Duration /*horizon*/) const {
    return std::nullopt;
  }

  /// Why a fallback stands in for the model, if one does.
  virtual std::string_view failure() const { return {}; }

  /// Quantiles, lowest first, of the next `steps` steps. They are for showing: sizing uses the
  /// peak.
  virtual std::vector<QuantilePath> paths(const history::Series& series, int steps) const = 0;

  /// What it has learned. All that one ForecastModel may stand for read each other's.
  virtual void archive(Archive& archive) = 0;
};

using Factory = std::function<std::unique_ptr<Forecaster>(model::ForecastModel, model::Resource)>;

/// The Factory for when no model file is loaded.
std::unique_ptr<Forecaster> without_model(model::ForecastModel choice, model::Resource resource);

}  // namespace na::forecast
