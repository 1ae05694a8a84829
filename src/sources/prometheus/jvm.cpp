#include "sources/prometheus/jvm.h"

#include <algorithm>
#include <ranges>

#include "history/frame.h"

namespace na::sources {
namespace {

/// Long enough to hold a collection, and short enough to follow the daily cycle.
constexpr Duration kTroughWindow = 1h;
constexpr Duration kLiveHeapHistory = 7 * kDay;
constexpr size_t kMostJvmPods = 50;

/// For each pod and container, `function` of each of its heap's pools, added up. `part` is "max" or
/// "used"; older exporters put it last in the name. A pool without a bound has -1.
std::string heap_query(std::string_view part, std::string_view function,
                       const model::Target& target, const std::vector<std::string>& pods,
                       const Dialect& dialect) {
  std::string matchers = fmt::format(R"(area="heap",{},{})", equals(dialect.ns, target.ns),
                                     matches_any(dialect.pod, pods));
  for (const auto& [name, value] : dialect.matchers) matchers += ',' + equals(name, value);
  return fmt::format(
      "sum by ({0},{1}) (max by ({0},{1},id) "
      "({2}(jvm_memory_{3}_bytes{{{4}}}[{5}]) or {2}(jvm_memory_bytes_{3}{{{4}}}[{5}])) > 0)",
      label_name(dialect.pod), label_name(dialect.container), function, part, matchers,
      format_duration(kTroughWindow));
}

/// A scrape job need not say which container it has reached.
const model::Container* container_of(const Stream& stream, const Dialect& dialect,
                                     const model::Pod& like) {
  const model::Container* named = find_container(like.containers, stream.label(dialect.container));
  if (named != nullptr) return named;
  const auto by_options = std::ranges::find_if(
      like.containers, [](const model::Container& one) { return one.runtime.jvm; });
  return by_options != like.containers.end() ? &*by_options : &like.containers.front();
}

model::Amount highest_in(std::span<const Stream::Point> points) {
  double highest = 0;
  for (const Stream::Point& point : points)
    highest = std::fmax(highest, history::usage_or_gap(model::Resource::kMemory, point.value));
  return static_cast<model::Amount>(highest);
}

}  // namespace

Result<std::vector<model::JvmMetrics>> read_jvms(const PrometheusApi& api, const Dialect& dialect,
                                                 const model::Target& target, Instant now) {
  std::vector<model::JvmMetrics> jvms;
  std::vector<std::string> pods;
  const model::Pod* like = nullptr;
  for (const auto& pod : target.pods) {
    if (!pod->running || pod->containers.empty() || pods.size() == kMostJvmPods) continue;
    pods.push_back(literal_pattern(pod->name));
    like = pod.get();
  }
  if (like == nullptr) return jvms;
  const auto jvm_of = [&](const Stream& stream) {
    return std::ranges::find(jvms, container_of(stream, dialect, *like)->name,
                             &model::JvmMetrics::container);
  };
  for (const Stream& stream :
       NA_TRY(api.instant(heap_query("max", "last_over_time", target, pods, dialect), now))) {
    auto jvm = jvm_of(stream);
    if (jvm == jvms.end()) jvm = jvms.emplace(jvm, container_of(stream, dialect, *like)->name);
    jvm->heap = std::max(jvm->heap, highest_in(stream.points));
  }
  if (jvms.empty()) return jvms;

  pods.push_back(pod_name_pattern(target));
  for (const Stream& stream :
       NA_TRY(api.range(heap_query("used", "min_over_time", target, pods, dialect),
                        {now - kLiveHeapHistory, now, kTroughWindow}))) {
    const auto jvm = jvm_of(stream);
    // A pod's first and last windows may be too short to hold a collection.
    if (jvm == jvms.end() || stream.points.size() < 3 ||
        std::ranges::binary_search(target.namesakes, stream.label(dialect.pod)))
      continue;
    jvm->live_heap = std::max(
        jvm->live_heap, highest_in(std::span(stream.points).subspan(1, stream.points.size() - 2)));
  }
  return jvms;
}

}  // namespace na::sources
