#include "controllers/webhook/registration.h"

#include "base/text.h"
#include "json/value.h"
#include "model/workload.h"

namespace na::controllers {
namespace {

using json::Value;

constexpr std::string_view kProbeLabel = "autoscaling.plural.sh/webhook-probe";

Value client_config(const WebhookAddress& address) {
  if (address.url) return {{"url", address.url->text()}};
  return {{"service", {{"namespace", address.ns}, {"name", address.service}, {"port", 443}}}};
}

Value on_creation(std::string_view plural, const WebhookAddress& address) {
  const Value rule{{"operations", Value::array({"CREATE"})},
                   {"apiGroups", Value::array({""})},
                   {"apiVersions", Value::array({"v1"})},
                   {"resources", Value::array({plural})},
                   {"scope", "Namespaced"}};
  return {{"name", fmt::format("{}.autoscaling.plural.sh", plural)},
          {"admissionReviewVersions", Value::array({"v1"})},
          {"clientConfig", client_config(address)},
          {"rules", Value::array({rule})},
          {"failurePolicy", "Ignore"},
          {"sideEffects", "None"},
          {"timeoutSeconds", 3}};
}

Value webhooks_for(const WebhookAddress& address) {
  Value pods = on_creation("pods", address);
  pods["reinvocationPolicy"] = "IfNeeded";  // For sidecars that a later webhook injects.
  pods["namespaceSelector"]["matchExpressions"].push_back(
      {{"key", "kubernetes.io/metadata.name"},
       {"operator", "NotIn"},
       {"values", address.skipped_namespaces()}});
  Value probe = on_creation("events", address);
  probe["namespaceSelector"] = pods["namespaceSelector"];
  probe["objectSelector"]["matchLabels"][kProbeLabel] = "true";
  return Value::array({pods, probe});
}

/// The server adds defaults, and some platforms add terms to selectors.
bool includes(const Value& whole, const Value& part) {
  if (whole.type() != part.type() || !part.is_structured()) return whole == part;
  if (part.is_array()) {
    return std::ranges::all_of(part, [&](const Value& wanted) {
      return std::ranges::any_of(whole, [&](const Value& one) { return includes(one, wanted); });
    });
  }
  for (auto member = part.begin(); member != part.end(); ++member) {
    if (!whole.contains(member.key()) || !includes(whole[member.key()], *member)) return false;
  }
  return true;
}

}  // namespace

std::string WebhookAddress::host() const {
  if (!url) return fmt::format("{}.{}.svc", service, ns);
  return url->host.starts_with('[') ? url->host.substr(1, url->host.size() - 2) : url->host;
}

std::vector<std::string> WebhookAddress::skipped_namespaces() const {
  std::vector<std::string> skipped{ns};
  skipped.insert(skipped.end(), model::kSystemNamespaces.begin(), model::kSystemNamespaces.end());
  return skipped;
}

std::string trusted_by(json::View present) {
  const std::vector<json::View> webhooks = present["webhooks"].items();
  return webhooks.empty()
             ? ""
             : decode_base64(webhooks.front()["clientConfig"]["caBundle"].text()).value_or("");
}

std::optional<std::string> registration_update(json::View present, const WebhookAddress& address,
                                               const std::string& bundle, bool leading) {
  const Value before =
      present["webhooks"] ? Value::parse(present["webhooks"].dump()) : Value::array();
  Value webhooks = leading || before.empty() ? webhooks_for(address) : before;
  for (Value& webhook : webhooks) webhook["clientConfig"]["caBundle"] = encode_base64(bundle);
  if (includes(before, webhooks)) return std::nullopt;

  Value update{{"apiVersion", "admissionregistration.k8s.io/v1"},
               {"kind", "MutatingWebhookConfiguration"},
               {"metadata", {{"name", "neural-autoscaler"}}},
               {"webhooks", webhooks}};
  // So that two replicas that add their certificates at once do not lose one.
  if (present)
    update["metadata"]["resourceVersion"] = present["metadata"]["resourceVersion"].text();
  return json::dump(update);
}

kube::Call probe_call(const std::string& ns) {
  Value event{{"metadata", {{"generateName", "webhook-probe-"}}},
              {"involvedObject", {{"namespace", ns}}}};
  event["metadata"]["labels"][kProbeLabel] = "true";
  return {"POST", kube::Kind{"/api/v1", "events"}.in(ns), {{"dryRun", "All"}}, json::dump(event)};
}

std::string probe_answer() {
  return fmt::format(R"([{{"op":"add","path":"/metadata/annotations","value":{{"{}":"seen"}}}}])",
                     kProbeLabel);
}

bool probe_was_answered(json::View reply) {
  return static_cast<bool>(reply["metadata"]["annotations"][kProbeLabel]);
}

}  // namespace na::controllers
