#pragma once

#include <boost/container/flat_map.hpp>

#include "base/text.h"
#include "history/frame.h"

namespace na::history {

/// What a workload's latest frame showed of throttling and stalls. Containers with none take no
/// room.
class LatestPressure {
 public:
  void add(const Frame& frame) {
    at_ = frame.at;
    by_container_.clear();
    for (const Reading& reading : frame.readings) {
      const Pressure& pressure = reading.pressure;
      if (pressure.throttled > 0 || pressure.stalled != model::PerResource<float>())
        by_container_[key_of(reading.pod, reading.container)] = pressure;
    }
  }

  Pressure of(std::string_view pod, std::string_view container) const {
    const auto found = by_container_.find(key_of(pod, container));
    return found == by_container_.end() ? Pressure() : found->second;
  }

  Instant at() const { return at_; }

 private:
  static std::uint64_t key_of(std::string_view pod, std::string_view container) {
    return stable_hash(container, stable_hash("/", stable_hash(pod)));
  }

  boost::container::flat_map<std::uint64_t, Pressure> by_container_;
  Instant at_;
};

}  // namespace na::history
