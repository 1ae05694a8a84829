#pragma once

#include <optional>

#include "model/stored_state.h"

namespace na::sizing {

/// The share that is left of a floor of this age: all for a day, and then half as much each day.
double fading(Duration age);
model::Amount faded(const model::OomFloor& floor, Instant now);

/// What a container needs after its first kill with this much.
model::Amount raised_after_kill(model::Amount had);

/// The OOM kills of one pod's container.
class OomKills {
 public:
  /// Returns whether the container shows a kill that has not been seen. `recent_peak` is its memory
  /// usage. `known` is the floor that an earlier leader left, whose kills must not count twice. A
  /// new floor is at least `least`.
  bool observe(const model::Container& container, double recent_peak, const model::OomFloor* known,
               model::Amount least, Instant now);

  /// A kill just before a raise takes effect is often seen only after it.
  void note_raise(model::Amount from, bool running, Instant now) { raise_ = {from, now, running}; }

  /// Whether the last raise may have found the container dead. Kubelet 1.34 then reports the new
  /// limit, but leaves the pod's own cgroup at the old one, and the container goes on being killed.
  bool limit_in_doubt(Instant now) const;

  const model::OomFloor& floor() const { return floor_; }
  /// Whether raise after raise has changed nothing, so that more would be no use.
  bool ineffective(Instant now) const;

  /// Whether it holds neither a kill nor a raise that one could still be laid to.
  bool idle(Instant now) const;

  void archive(auto& archive) {
    archive(floor_, raise_, killed_with_, futile_raises_, has_used_more_);
  }

 private:
  struct Raise {
    model::Amount from = 0;
    Instant at;
    bool met_it_running = true;
  };

  model::OomFloor floor_;
  Raise raise_;
  model::Amount killed_with_ = 0;
  std::uint32_t futile_raises_ = 0;
  bool has_used_more_ = false;
};

}  // namespace na::sizing
