#pragma once

#include "backtest/peers.h"
#include "backtest/recorded_workload.h"
#include "backtest/review.h"

namespace na::backtest {

/// A backtest of one workload, replica by replica, under the template's requests, today's, ours,
/// VPA's and KRR's. The peers obey the same rules of QoS and heaps as we do.
/// Frames stream through it, and it keeps a few bytes of each sample.
class WorkloadBacktest {
 public:
  struct Options {
    model::Settings settings;
    forecast::Factory forecasters = forecast::without_model;
    model::ResizeSupport support;
    Duration step = 5min;
    Instant until;               ///< When the frames will end, which sets the warm-up.
    size_t chart_points = 0;     ///< 0 for no charts.
    bool converts_hpas = false;  ///< See sizing::FixedSizeInput.
  };

  /// `today` are the containers as they are; `present` gives the rules around them.
  WorkloadBacktest(const model::Target& present, const std::vector<model::Container>& today,
                   Options options);

  /// With `live`, the real pods' sizes are shown as ours in place of the simulated ones.
  void observe(const history::Frame& frame, const model::Target* live = nullptr);

  struct Advice {
    engine::Snapshot snapshot;
    engine::Decision decision;
  };
  /// What the operator would make of the real pods, having seen these frames.
  Advice advise(const model::Target& present, Instant now);

  /// One for each container that has enough samples.
  std::vector<Review> reviews(const model::Target& present, const sizing::Plan& plan) const;
  /// Call it once `reviews` have their OOM kills.
  void add_fixed_sizes(const model::Target& present, std::vector<Review>& reviews) const;

 private:
  /// One resource of one container.
  struct Track {
    std::string container;
    model::Resource resource{};
    model::Size today;
    model::Container written;  ///< As it was before our first change.
    estimate::UsageByDay days;
    bool scaled_on = false;  ///< By an HPA, so that no peer may touch it.
    Vpa vpa{resource};
    Krr krr{resource};
    PerRecommender<model::Amount> requests;  ///< In force at the coming frame, but for ours.
    PerRecommender<model::Amount> previous;
    std::map<std::string, model::Amount> ours;  ///< By pod.
    PerRecommender<Tally> tallies;
    double peak = 0;
    Band band;
    std::optional<Chart> chart;
  };

  void note_band(Track& track, const history::Frame& frame) const;
  void score(Track& track, const history::Frame& frame, const model::Target* live) const;
  void teach_peers(Track& track, const history::Frame& frame) const;
  model::Amount allowed(const Track& track, model::Amount wanted) const;
  std::optional<Finding> finding_of(const Track& track, const model::Target& present,
                                    const sizing::Plan& plan) const;

  Options options_;
  RecordedWorkload simulated_;
  std::vector<Track> tracks_;
  bool guaranteed_ = false;
  std::optional<Instant> scored_from_;
};

}  // namespace na::backtest
