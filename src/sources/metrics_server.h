#pragma once

#include <array>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "history/frame.h"
#include "kube/client.h"
#include "model/workload.h"

namespace na::sources {

/// metrics-server scrapes every 15 to 60 seconds; a sample older than this is an echo.
inline constexpr Duration kMetricsServerMaxAge = 2min;

/// Both have the same shape. v1 is new in Kubernetes 1.37, and the metrics server decides which are
/// served, so each is tried in turn.
inline constexpr std::array<kube::Kind, 2> kPodMetricsVersions{
    {{"/apis/metrics.k8s.io/v1beta1", "pods"}, {"/apis/metrics.k8s.io/v1", "pods"}}};

/// One list from the metrics API, shared by every autoscaler that it covers.
class PodMetrics {
 public:
  /// An empty `ns` lists the whole cluster.
  static Result<PodMetrics> fetch(kube::Client& client, const std::string& ns,
                                  const std::stop_token& stop, Duration timeout = 30s);

  /// The fresh samples of the target's running containers, stamped with the newest of their times.
  history::Frame frame_for(const model::Target& target, Instant now) const;
  /// A gap if it has no fresh sample.
  double memory_of(std::string_view ns, std::string_view pod, std::string_view container,
                   Instant now) const;

 private:
  /// A large cluster has 200,000, and history is no more exact than a float.
  struct Row {
    std::uint64_t container = 0;  ///< A hash of its name and its pod's.
    Instant at;
    model::PerResource<float> usage;
  };

  void add(json::View item);
  static const Row* fresh_row(const std::vector<Row>& rows, std::uint64_t key, Instant now);

  Duration window_{};  ///< The longest that CPU is averaged over.
  /// By namespace, so that no tenant can name a pod to collide with another's.
  std::map<std::string, std::vector<Row>, std::less<>> rows_;
};

}  // namespace na::sources
