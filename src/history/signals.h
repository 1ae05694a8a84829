#pragma once

#include <map>
#include <string>

#include "history/frame.h"
#include "history/series.h"

namespace na::history {

/// The CPU that all of a workload's pods use together, in millicores.
inline constexpr std::string_view kTotalCpu = "total-cpu";
/// The number of pods that this was spread over.
inline constexpr std::string_view kReplicas = "replicas";

/// A workload's history apart from its typical replica's usage, by name. Each signal costs 2 KB
/// from its first sample on, so only those that something reads should be added.
class Signals {
 public:
  /// Gaps, and times already seen, are ignored.
  void add(std::string_view name, Instant at, double value, Duration step);
  /// Adds `kTotalCpu` and `kReplicas`. Under an HPA a replica's usage is nearly flat, and only
  /// these show the load.
  void add_load(const Frame& frame, Instant at, Duration step);

  /// Null if it has no samples.
  const Series* find(std::string_view name) const;
  bool empty() const { return series_.empty(); }
  void forget_those_silent_since(Instant since);

  void archive(Archive& archive);

 private:
  std::map<std::string, Series, std::less<>> series_;
};

}  // namespace na::history
