#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/workload.h"

// The queries that the Prometheus source sends. Values are escaped; label names must be valid.
namespace na::sources {

/// How one server labels its series.
struct Dialect {
  std::string ns = "namespace";
  std::string pod = "pod";
  std::string container = "container";
  std::string cluster = "cluster";
  std::map<std::string, std::string> matchers;
  std::string_view matchers_setting = "spec.metrics.prometheus.matchers";  ///< For messages.
};

/// The dialect's label for the cluster, and then the other usual ones.
std::vector<std::string> cluster_labels(const Dialect& dialect);

struct PodContainer {
  std::string pod;
  std::string container;

  auto operator<=>(const PodContainer&) const = default;
};

/// Also true of names such as `k8s.pod.name`, which need Prometheus 3.
bool is_label_name(std::string_view name);

/// A label's name as a query spells it.
std::string label_name(const std::string& name);

std::string equals(const std::string& label, std::string_view value);
std::string matches_any(const std::string& label, std::span<const std::string> patterns);

/// A regular expression that matches `text` alone.
std::string literal_pattern(std::string_view text);
std::vector<std::string> literal_patterns(const std::set<std::string>& names);

/// A regular expression for the names that the target's controller gives to pods.
std::string pod_name_pattern(const model::Target& target);

/// Cores or bytes for each cluster, pod and container whose pod matches any of the patterns.
std::string usage_query(model::Resource resource, const std::string& ns,
                        std::span<const std::string> pod_patterns, Duration window,
                        const Dialect& dialect);

/// The same for the memory that is not file cache.
std::string unreclaimable_query(const std::string& ns, std::span<const std::string> pod_patterns,
                                Duration window, const Dialect& dialect);

/// Each part of a `history::Pressure` that is above 0, by the label `of`: throttled, cpu or memory.
std::string pressure_query(const std::string& ns, std::span<const std::string> pod_patterns,
                           Duration window, const Dialect& dialect);

/// The Unix time of the latest sample of each such pod and container.
std::string sample_time_query(model::Resource resource, const std::string& ns,
                              std::span<const std::string> pod_patterns, const Dialect& dialect);

/// Their samples in the `window`, as they were scraped.
std::string raw_samples_query(model::Resource resource, const std::string& ns,
                              std::span<const std::string> pod_patterns, Duration window,
                              const Dialect& dialect);

inline constexpr model::PerResource<std::string_view> kUsageMetrics{
    "container_cpu_usage_seconds_total", "container_memory_working_set_bytes"};

/// A cAdvisor metric of every real container.
std::string all_containers(std::string_view metric, const Dialect& dialect);

}  // namespace na::sources
