#pragma once

#include <stop_token>
#include <string>

#include "api/crd/autoscaler.h"
#include "controllers/context.h"
#include "sources/prometheus/api.h"
#include "sources/prometheus/reader.h"

// From an author's `spec.metrics.prometheus` to a connection, without lending the operator's
// rights. Errors name the field.
namespace na::controllers {

/// A Secret without this label set to "true" is never sent anywhere.
inline constexpr std::string_view kSecretOptInLabel = "autoscaling.plural.sh/prometheus-auth";

/// Checks everything that needs no I/O, the URL against the administrator's rules included.
Result<> check_prometheus(const api::PrometheusSpec& spec, const Options& options);

sources::PrometheusReader::Options reader_options(const api::ValidSpec& spec);

/// Reads the Secrets that a checked `spec` names, from the autoscaler's own namespace `ns`.
Result<sources::Endpoint> resolve_endpoint(const api::PrometheusSpec& spec, const std::string& ns,
                                           kube::Client& client, const std::stop_token& stop);

}  // namespace na::controllers
