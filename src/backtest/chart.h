#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "estimate/workload_usage.h"

namespace na::backtest {

enum class Recommender : std::uint8_t { kToday, kOurs, kVpa, kKrr, kTortoise, kTemplate, kFixed };
/// Those that compete, and are drawn.
inline constexpr std::array kRecommenders{Recommender::kToday, Recommender::kOurs,
                                          Recommender::kVpa, Recommender::kKrr,
                                          Recommender::kTortoise};

/// A file has no request of today.
inline constexpr std::array kRecommendersOfFiles{Recommender::kOurs, Recommender::kVpa,
                                                 Recommender::kKrr, Recommender::kTortoise};

constexpr std::string_view name_of(Recommender rule) {
  constexpr auto kNames = std::to_array<EnumName<Recommender>>({
      {Recommender::kToday, "today"},
      {Recommender::kOurs, "ours"},
      {Recommender::kVpa, "vpa"},
      {Recommender::kKrr, "krr"},
      {Recommender::kTortoise, "tortoise"},
      {Recommender::kTemplate, "template"},
      {Recommender::kFixed, "fixed"},
  });
  return name_in(kNames, rule);
}

template <class T, size_t Count = static_cast<size_t>(Recommender::kFixed) + 1>
struct PerRecommender {
  std::array<T, Count> values{};

  T& operator[](Recommender rule) { return values.at(static_cast<size_t>(rule)); }
  const T& operator[](Recommender rule) const { return values.at(static_cast<size_t>(rule)); }
};

/// From the forecast's lowest quantile to its peak over the horizon; NaN before there is one.
struct Band {
  float low = NAN;
  float high = NAN;
};

Band band_of(const estimate::WorkloadUsage& usage, std::string_view pod,
             const std::string& container, model::Resource resource);

/// One resource's history in a bounded number of points. Each point is one real moment, the busiest
/// of its span, so thinning hides no peak and a request is drawn beside the usage that it met.
class Chart {
 public:
  struct Point {
    float usage = NAN;
    Band band;
    float limit = 0;
    PerRecommender<float, kRecommenders.size()> requests;
  };

  Chart(Duration step, size_t most_points) : width_(step), most_points_(most_points) {}

  /// Times must not go back.
  void add(Instant at, const Point& point);

  Instant from() const { return from_; }
  Duration width() const { return width_; }
  const std::vector<Point>& points() const { return points_; }

 private:
  Instant from_;
  Duration width_;
  size_t most_points_;
  std::vector<Point> points_;
};

}  // namespace na::backtest
