#pragma once

#include "json/view.h"
#include "kube/client.h"

// Finding a Prometheus among a cluster's Services.
namespace na::scan {

struct Service {
  std::string ns;
  std::string name;
  std::int64_t port = 0;
  std::string prefix;  ///< Of its API's paths.
  bool tls = false;

  /// "namespace/name:port", with an optional path after it.
  static Result<Service> parse(std::string_view text);

  /// OpenShift's own, which wants a token. Only an administrator can make its namespace.
  bool is_openshift_monitoring() const {
    return ns == "openshift-monitoring" && name == "thanos-querier";
  }

  std::string text() const;
  std::string proxy_path() const;
  std::string url_in_cluster() const;
};

/// Those that look like a Prometheus, Thanos, Mimir or VictoriaMetrics, the likeliest first.
Result<std::vector<Service>> find_services(kube::Client& client);

}  // namespace na::scan
