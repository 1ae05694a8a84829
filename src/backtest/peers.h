#pragma once

#include <deque>
#include <map>
#include <optional>

#include "forecast/histogram.h"

// The peers' rules for one resource. `advance` takes a sample and returns the request from then on.
namespace na::backtest {

/// The two flags by which people tune VPA for a resource.
struct VpaTuning {
  double percentile = 0.9;
  double margin = 0.15;
};

class VpaRecommender {
 public:
  struct Estimate {
    model::Amount lower;
    model::Amount target;
    model::Amount upper;
  };

  explicit VpaRecommender(model::Resource resource, VpaTuning tuning = {})
      : histogram_(resource), tuning_(tuning) {}

  Estimate advance(Instant at, double usage);
  Duration age() const { return latest_at_ - *first_at_; }

 private:
  forecast::DecayingHistogram histogram_;
  VpaTuning tuning_;
  std::optional<Instant> first_at_;
  Instant latest_at_;
};

class Vpa {
 public:
  explicit Vpa(model::Resource resource, VpaTuning tuning = {}) : recommender_(resource, tuning) {}
  model::Amount advance(Instant at, double usage);

  /// What its status would recommend.
  model::Amount target() const { return target_; }

 private:
  VpaRecommender recommender_;
  model::Amount target_ = 0;
  model::Amount request_ = 0;
};

/// Tortoise's next request, given its sticky copy of VPA's target.
model::Amount tortoise_proposal(model::Amount request, model::Amount recommended);

class Tortoise {
 public:
  explicit Tortoise(model::Resource resource) : recommender_(resource) {}
  model::Amount advance(Instant at, double usage);

 private:
  VpaRecommender recommender_;
  model::Amount sticky_ = 0;
  model::Amount request_ = 0;
  Instant changed_at_;
};

class Krr {
 public:
  explicit Krr(model::Resource resource) : resource_(resource) {}

  model::Amount advance(Instant at, double usage, const std::string& pod = "");

  /// What a run now would give: that of the pod which needs the most.
  model::Amount target() const;

 private:
  /// Small, since a DaemonSet has millions.
  struct Sample {
    std::uint32_t second;
    float usage;
  };

  model::Resource resource_;
  std::map<std::string, std::deque<Sample>> samples_;
  std::optional<Instant> ran_at_;
  bool has_run_ = false;
  size_t first_samples_ = 0;
  model::Amount request_ = 0;
};

}  // namespace na::backtest
