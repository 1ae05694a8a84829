#include "forecast/chronos/context.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "base/text.h"

namespace na::chronos {
namespace {

constexpr double kDeviationOfConstant = 1e-5;

}  // namespace

Result<Context> Context::of(std::span<const double> series, size_t length) {
  series = series.last(std::min(length, series.size()));
  auto observed = series | std::views::filter([](double value) { return !std::isnan(value); });
  if (observed.empty()) return fail("no observation in the last {}", counted(length, "step"));
  const auto count = static_cast<double>(std::ranges::distance(observed));

  // Summing differences from one of the samples gives a constant series its exact mean.
  const double first = observed.front();
  double differences = 0;
  for (const double value : observed) differences += value - first;
  const double mean = first + differences / count;
  double squares = 0;
  for (const double value : observed) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / count);
  if (!std::isfinite(deviation)) return fail("a sample is infinite or too large");

  const bool constant = deviation == 0;
  Context context{
      {series.begin(), series.end()}, mean, constant ? kDeviationOfConstant : deviation, constant};
  for (double& score : context.scores) score = (score - mean) / context.deviation;
  return context;
}

double Context::padded(size_t index, size_t length) const {
  const size_t age = length - index;
  return age <= scores.size() ? scores[scores.size() - age]
                              : std::numeric_limits<double>::quiet_NaN();
}

}  // namespace na::chronos
