#pragma once

#include <optional>
#include <string>
#include <vector>

#include "http/url.h"
#include "json/view.h"
#include "kube/client.h"

// The MutatingWebhookConfiguration, and the probe that shows whether it works.
namespace na::controllers {

inline constexpr std::string_view kRegistrationPath =
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/neural-autoscaler";

/// How the API server reaches the webhook.
struct WebhookAddress {
  std::string ns;  ///< The operator's own.
  std::string service;
  std::optional<http::Url> url;  ///< Takes the Service's place.

  /// The name that its certificate must have.
  std::string host() const;
  /// Pods there must start whatever becomes of the operator, so the webhook never sees them.
  std::vector<std::string> skipped_namespaces() const;
};

/// The certificates that `present` trusts, in PEM. It may be an empty view.
std::string trusted_by(json::View present);

/// What to apply so that `present` trusts `bundle`; nothing if it is right already. Only the leader
/// corrects an existing definition, or replicas with different flags would fight over it.
std::optional<std::string> registration_update(json::View present, const WebhookAddress& address,
                                               const std::string& bundle, bool leading);

/// A dry run that creates nothing, and that comes back marked only if the webhook has seen it.
/// It is of an Event, as the operator may create those anywhere, and pods nowhere.
kube::Call probe_call(const std::string& ns);
/// The JSON patch that marks it.
std::string probe_answer();
bool probe_was_answered(json::View reply);

}  // namespace na::controllers
