#pragma once

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include "base/result.h"
#include "base/system.h"
#include "forecast/chronos/model.h"
#include "sandbox/host.h"
#include "support/results.h"

namespace na::chronos::fixtures {

using sandbox::Scratch;
using test::error_of;
using test::must;

inline std::filesystem::path data(std::string_view name) {
  return std::filesystem::path(NA_SOURCE_DIR) / "tests/data/chronos" / name;
}

inline std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

inline Series wave(size_t length, double period = 7) {
  Series series;
  for (size_t step = 0; step < length; ++step) {
    series.push_back(3 + std::sin(static_cast<double>(step) / period));
  }
  return series;
}

inline Quantiles forecast(const Model& model, const Series& series, int horizon = 12) {
  return must(must(model.predict({&series, 1}, horizon)).front());
}

/// The largest difference between two forecasts; infinite if they cannot be compared.
inline double distance(const Quantiles& left, const Quantiles& right) {
  if (left.size() != right.size()) return INFINITY;
  double largest = 0;
  for (size_t level = 0; level < left.size(); ++level) {
    if (left[level].size() != right[level].size()) return INFINITY;
    for (size_t step = 0; step < left[level].size(); ++step) {
      const double difference = std::abs(left[level][step] - right[level][step]);
      if (std::isnan(difference)) return INFINITY;
      largest = std::max(largest, difference);
    }
  }
  return largest;
}

}  // namespace na::chronos::fixtures
