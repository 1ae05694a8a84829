#include "sources/metrics_server.h"

#include <algorithm>

#include "base/text.h"

namespace na::sources {
namespace {

using model::Resource;

constexpr int kUnavailable = 503;
/// A sample from further in the future would make every honest one after it look old.
constexpr Duration kClockSkew = 30s;

/// A pod's containers sort side by side, so the search for one leaves the next in the CPU's cache.
std::uint64_t row_key(std::uint64_t pod_hash, std::string_view container) {
  return pod_hash + (stable_hash(container, pod_hash) & 0xFF'FFFF'FFFFU);
}

float decode_usage(Resource resource, json::View usage) {
  const auto quantity = Quantity::parse(usage[name_of(resource)].text());
  if (!quantity) return history::kGap;
  return static_cast<float>(
      history::usage_or_gap(resource, quantity->real() * amounts_per_unit(resource)));
}

}  // namespace

Result<PodMetrics> PodMetrics::fetch(kube::Client& client, const std::string& ns,
                                     const std::stop_token& stop, Duration timeout) {
  PodMetrics metrics;
  const auto list_from = [&](const kube::Kind& kind) {
    return client.list({.path = kind.in(ns), .timeout = timeout},
                       std::bind_front(&PodMetrics::add, &metrics), stop);
  };
  auto list = list_from(kPodMetricsVersions.front());
  // An APIService that an upgrade has left behind answers 503.
  if (!list && (list.error().status == kube::kNotFound || list.error().status == kUnavailable)) {
    auto other = list_from(kPodMetricsVersions.back());
    if (other || list.error().status == kube::kNotFound) list = std::move(other);
  }
  if (!list && list.error().status == kube::kNotFound) {
    return fail("the cluster has no metrics API; install metrics-server");
  }
  if (!list)
    return std::unexpected(Error{"metrics API: " + list.error().message, list.error().status});
  if (!(*list)["items"].is_array() && (*list)["kind"].text() != "PodMetricsList") {
    return fail("metrics API: the reply is not a list");
  }
  for (auto& [name, rows] : metrics.rows_) {
    std::ranges::sort(rows, {}, &Row::container);
    rows.shrink_to_fit();
  }
  return metrics;
}

void PodMetrics::add(json::View item) {
  const auto at = parse_rfc3339(item["timestamp"].text());
  if (!at) return;
  const Duration window = parse_duration(item["window"].text()).value_or(0s);
  window_ = std::max(window_, std::min(window, kMetricsServerMaxAge));
  const json::View metadata = item["metadata"];
  std::vector<Row>& rows = rows_[metadata["namespace"].string()];
  const std::uint64_t pod = stable_hash(metadata["name"].text());
  for (const json::View container : item["containers"].items()) {
    const json::View usage = container["usage"];
    rows.push_back({row_key(pod, container["name"].text()),
                    *at,
                    {decode_usage(Resource::kCpu, usage), decode_usage(Resource::kMemory, usage)}});
  }
}

const PodMetrics::Row* PodMetrics::fresh_row(const std::vector<Row>& rows, std::uint64_t key,
                                             Instant now) {
  const auto row = std::ranges::lower_bound(rows, key, {}, &Row::container);
  if (row == rows.end() || row->container != key) return nullptr;
  return row->at < now - kMetricsServerMaxAge || row->at > now + kClockSkew ? nullptr : &*row;
}

double PodMetrics::memory_of(std::string_view ns, std::string_view pod, std::string_view container,
                             Instant now) const {
  const auto rows = rows_.find(ns);
  if (rows == rows_.end()) return history::kGap;
  const Row* row = fresh_row(rows->second, row_key(stable_hash(pod), container), now);
  return row != nullptr ? row->usage.memory : history::kGap;
}

history::Frame PodMetrics::frame_for(const model::Target& target, Instant now) const {
  history::Frame frame{.window = window_};
  const auto rows = rows_.find(target.ns);
  if (rows == rows_.end()) return frame;
  if (!target.pods.empty())
    frame.readings.reserve(target.pods.size() * target.pods.front()->containers.size());
  for (const auto& pod : target.pods) {
    const std::uint64_t of_pod = stable_hash(pod->name);
    for (const model::Container& container : pod->containers) {
      if (!pod->running || !container.running) continue;
      const Row* row = fresh_row(rows->second, row_key(of_pod, container.name), now);
      if (row == nullptr) continue;
      frame.at = std::max(frame.at, row->at);
      frame.readings.push_back({pod->name, container.name, {row->usage.cpu, row->usage.memory}});
    }
  }
  return frame;
}

}  // namespace na::sources
