#include "sources/prometheus/start_ups.h"

#include <cmath>

#include "sources/prometheus/state_metrics.h"

namespace na::sources {
namespace {

/// From a metric whose value is a Unix time.
Result<std::map<PodContainer, Instant>> read_times(const PrometheusApi& api, const Dialect& dialect,
                                                   std::string_view metric, const std::string& ns,
                                                   const std::set<std::string>& pods, Range range) {
  constexpr size_t kPodsInAQuery = 10;
  const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
    const auto by_label = [&](const std::string& label) {
      return state_query(metric, ns, matches_any(label, batch), piece.points() * piece.step,
                         dialect);
    };
    return api.instant(by_label(dialect.pod) + " or " + by_label("exported_pod"), piece.end);
  };
  std::map<PodContainer, Instant> times;
  for (const Stream& stream :
       NA_TRY(QuerySplitter(kPodsInAQuery).run(literal_patterns(pods), range, query))) {
    for (const auto& [at, time] : stream.points) {
      if (std::isnan(time) || time <= 0 || time > unix_seconds(range.end + kDay)) continue;
      Instant& latest = times[subject_of(stream, dialect)];
      latest = std::max(latest, from_unix_seconds(time));
    }
  }
  return times;
}

}  // namespace

Result<> add_start_ups(const PrometheusApi& api, const Dialect& dialect, const std::string& ns,
                       const std::set<std::string>& pods, Range range,
                       std::span<history::Frame> frames) {
  // A pod's series may carry the name of kube-state-metrics' own container.
  std::map<std::string, Instant> ready;
  for (const auto& [subject, at] :
       NA_TRY(read_times(api, dialect, "kube_pod_status_ready_time", ns, pods, range)))
    ready[subject.pod] = at;
  if (ready.empty()) return {};
  const auto started =
      NA_TRY(read_times(api, dialect, "kube_pod_container_state_started", ns, pods, range));
  for (history::Frame& frame : frames) {
    for (history::Reading& reading : frame.readings) {
      const auto began = started.find({reading.pod, reading.container});
      const auto became = ready.find(reading.pod);
      if (began != started.end() && became != ready.end() && became->second >= began->second)
        reading.start_up = {began->second, became->second};
    }
  }
  return {};
}

}  // namespace na::sources
