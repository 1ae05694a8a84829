#include "controllers/autoscaler/metrics_lister.h"

namespace na::controllers {

std::map<std::string, SharedMetrics> list_metrics(Context& context,
                                                  const std::set<std::string>& namespaces,
                                                  const std::stop_token& stop) {
  // With more namespaces than this, one list of the whole cluster is cheaper than one for each.
  constexpr size_t kMostNamespacedLists = 8;
  const bool whole_cluster = namespaces.size() > kMostNamespacedLists;
  const Duration timeout = std::clamp<Duration>(context.options.sample_interval * 3 / 2, 5s, 1min);
  std::map<std::string, SharedMetrics> lists;
  SharedMetrics latest;
  for (const std::string& ns : namespaces) {
    // A server that is down or overloaded is not waited for once per namespace.
    const bool reuse = latest && (whole_cluster || (!*latest && kube::is_outage(latest->error())));
    if (!reuse) {
      latest = std::make_shared<Result<sources::PodMetrics>>(
          sources::PodMetrics::fetch(context.kube, whole_cluster ? "" : ns, stop, timeout));
      if (!*latest) context.telemetry.count_source_failure("metrics-server");
    }
    lists[ns] = latest;
  }
  return lists;
}

}  // namespace na::controllers
