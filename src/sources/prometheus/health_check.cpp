#include "sources/prometheus/health_check.h"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/replace.hpp>

namespace na::sources {

model::HealthCheck run_health_check(const PrometheusApi& api, const Dialect& dialect,
                                    std::string query, double max, const model::Target& target,
                                    Instant now) {
  using State = model::HealthCheck::State;
  boost::replace_all(query, "${namespace}", target.ns);
  boost::replace_all(query, "${name}", target.name);
  const Result<Streams> streams = api.instant(query, now);
  if (!streams) return {State::kMissing, streams.error().message};

  model::HealthCheck check;
  double highest = NAN;
  bool names_pods = false;
  for (const Stream& stream : *streams) {
    if (stream.points.empty()) continue;
    const double value = stream.points.back().value;
    highest = std::fmax(highest, value);
    // An ingress controller's series name its own pods, and a deleted pod's series outlive it.
    names_pods = names_pods || target.find_pod(stream.label(dialect.pod)) != nullptr;
    if (value > max) check.failing_pods.push_back(stream.label(dialect.pod));
  }
  if (std::isnan(highest)) return {State::kMissing, "the query returns no number"};
  if (highest <= max) return check;
  if (!names_pods) check.failing_pods.clear();
  std::ranges::sort(check.failing_pods);
  check.state = State::kFailing;
  check.message = fmt::format("it is {:.4g}, and max is {}", highest, max);
  return check;
}

}  // namespace na::sources
