#pragma once

#include "kube/client.h"
#include "scan/discovery.h"
#include "sources/prometheus/api.h"

namespace na::scan {

/// OpenShift's thanos-querier wants the user's token, which the API server's proxy does not pass
/// on. This is its Route, with that token and the certificates that the Route may have been signed
/// by.
Result<sources::Endpoint> openshift_route(const Service& service, kube::Client& kube,
                                          const kube::Config& config, http::Client& http);

}  // namespace na::scan
