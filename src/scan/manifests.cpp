#include "scan/manifests.h"

#include "api/codec/codec.h"
#include "api/crd/policy.h"
#include "base/text.h"
#include "json/yaml.h"

namespace na::scan {
namespace {

/// Adds what the --prometheus-matcher and --prometheus-label flags say.
void add_dialect(api::PrometheusSpec& source, const sources::Dialect& dialect) {
  for (const auto& [name, value] : dialect.matchers) source.matchers[name] = value;
  const auto names_of = [](const sources::Dialect& one) {
    return std::tuple(one.ns, one.pod, one.container, one.cluster);
  };
  if (const auto names = names_of(dialect); names != names_of({}))
    source.label_names = std::make_from_tuple<api::LabelNamesSpec>(names);
}

/// The section that `metrics.type` chooses, or else the source that is nearest to the scan's.
api::MetricsSpec source_from(const api::MetricsSpec& asked, const Prometheus& prometheus) {
  const bool own_server = asked.type == api::SourceType::kPrometheus && asked.prometheus;
  if (asked.type == api::SourceType::kMetricsServer ||
      (!own_server && prometheus.url_for_operator.empty())) {
    return {api::SourceType::kMetricsServer,
            asked.metrics_server.value_or(api::MetricsServerSpec{})};
  }
  api::PrometheusSpec source =
      own_server ? *asked.prometheus
                 : api::PrometheusSpec{.url = prometheus.url_for_operator,
                                       .headers = prometheus.headers_for_operator};
  add_dialect(source, prometheus.dialect);
  if (prometheus.delay) source.delay = prometheus.delay;
  return {.type = api::SourceType::kPrometheus, .prometheus = source};
}

std::string comment_on(const api::Spec& spec, bool for_want_of_prometheus) {
  std::string text =
      spec.resize && !spec.resize->dry_run.value_or(false)
          ? "# Applying these resizes pods. Add `dryRun: true` under `resize` to recommend only.\n"
          : "# These only recommend; they change no pod.\n";
  if (for_want_of_prometheus) {
    text +=
        "# They read metrics-server, as the operator could not reach the scanned Prometheus in "
        "the\n"
        "# same way. So they start without history.\n";
  }
  const auto& server = spec.metrics->prometheus;
  if (server && (server->auth || server->basic_auth || server->tls))
    text += "# The Secrets that they name must exist in each of their namespaces.\n";
  return text;
}

bool scales_on_cpu_request(const model::Hpa& hpa) {
  return std::ranges::any_of(hpa.metrics, [](const model::HpaMetric& metric) {
    return metric.resource == model::Resource::kCpu && metric.utilisation > 0;
  });
}

}  // namespace

std::string manifests_for(std::span<const model::Target* const> targets, api::Spec spec,
                          const Prometheus& prometheus, ManifestChoices choices) {
  const api::MetricsSpec asked = spec.metrics.value_or(api::MetricsSpec{});
  api::MetricsSpec& metrics = spec.metrics.emplace(source_from(asked, prometheus));
  api::Selection& selection =
      metrics.prometheus ? metrics.prometheus->selection : metrics.metrics_server->selection;
  selection.ns.clear();
  std::string text =
      comment_on(spec, metrics.metrics_server && asked.type != api::SourceType::kMetricsServer);
  for (const model::Target* target : targets) {
    selection.set_workload({target->kind, target->name});
    if (choices.coexist) {
      spec.resize->with_hpa = std::ranges::any_of(target->hpas, scales_on_cpu_request)
                                  ? std::optional(model::WithHpa::kCoexist)
                                  : std::nullopt;
    }
    api::Spec own = spec;
    if (choices.spare_database_memory && target->is_database() && own.resize &&
        own.resize->resources)
      own.resize->resources->memory.reset();
    // Under a policy's own name for it, applying this would edit the policy's, and be undone.
    const std::string object = fmt::format(
        R"({{"apiVersion":"{}","kind":"{}","metadata":{{"namespace":{},"name":{}}},"spec":{}}})",
        api::kApiVersion, api::kAutoscalerKind, string_literal(target->ns),
        string_literal(api::autoscaler_name({target->kind, target->name}) + "-resize"),
        api::encode(own));
    text += "---\n" + json::to_yaml(json::Document::parse(object).value().root());
  }
  return text;
}

}  // namespace na::scan
