#pragma once

#include "engine/sizer.h"

namespace na::backtest {

/// The operator's own history, forecast and decision code, at work on imaginary pods. Their nodes
/// grant every resize at once, and they come and go as the recorded pods did.
class Rehearsal {
 public:
  /// `surroundings` has no pods; the first ones start with `containers`.
  Rehearsal(model::Target surroundings, std::vector<model::Container> containers,
            model::Settings settings, const forecast::Factory& forecasters,
            model::ResizeSupport support = {});

  /// Decides from earlier frames alone, then learns from this one. The pods are left with the sizes
  /// that were in force when it was taken.
  void advance(const history::Frame& frame);

  /// Null if there is no such pod or container.
  const model::Container* container(std::string_view pod, std::string_view name) const;

  engine::Sizer& sizer() { return sizer_; }
  const engine::Sizer& sizer() const { return sizer_; }

 private:
  struct Life {
    std::shared_ptr<model::Pod> pod;
    Instant seen_at;
  };

  void resize(Instant now);
  void sync_live_pods(const history::Frame& frame);

  model::Target target_;
  std::vector<model::Container> first_containers_;
  model::ResizeSupport support_;
  engine::Sizer sizer_;
  std::map<std::string, Life, std::less<>> lives_;
  Instant latest_at_;
};

/// The containers of a target's running pods, each resource at its median size.
std::vector<model::Container> typical_containers(const model::Target& target);

}  // namespace na::backtest
