#include "cli/scan_flags.h"

#include "api/crd/policy.h"
#include "cli/shared_flags.h"

namespace na::cli {

void add_scan_input(Flags& flags, ScanOptions& options) {
  const auto add_namespaces = [&into =
                                   options.filter.namespaces](const std::string& list) -> Result<> {
    for (const std::string_view name : split(list, ',')) {
      if (!std::ranges::contains(into, name)) into.push_back(NA_TRY(parse_namespace(name)));
    }
    return {};
  };
  const Flag named =
      flags.add_repeated("-n,--namespace", "NAME", add_namespaces, "Default: all but the system's");
  flags
      .add_switch("-A,--all-namespaces", options.all_namespaces,
                  "The default, for kubectl's habits")
      .excludes(named);
  flags.add_text("-l,--selector", "LABELS", options.filter.selector,
                 "Only workloads with these labels, such as team=shop");
  add_cluster(flags, options.cluster);
  add_prometheus(flags, options.prometheus);
  flags.add("--history", "DURATION", options.history, duration_of_at_least(10min),
            "How far back to go. Default: 14d");
  flags.add("--prometheus-step", "DURATION", options.step, duration_of_at_least(1s),
            "The time between samples. Default: 5m, or 1m for under two days of history");
  flags.add("--concurrency", "N", options.concurrency, number_within(1, 64),
            "The most queries at once. Default: 3");
  add_sizing(flags, options.sizing);
  flags.add("--limits", "POLICY", options.sizing.limits, one_of(model::kLimitPolicies),
            "Keep (the default) never lowers a limit; Follow does, so Guaranteed pods can shrink");
  flags.add("--with-hpa", "POLICY", options.sizing.with_hpa, one_of(model::kWithHpaPolicies),
            "Coexist (the default without --manifest) sizes CPU beside an HPA; Yield leaves it");
}

Action define_scan(Flags& flags) {
  const auto options = std::make_shared<ScanOptions>();
  add_output(flags, options->format, Html::kYes);
  add_scan_input(flags, *options);
  flags.add_repeated(
      "--group-by", "LABEL",
      [&into = options->filter.group_by](const std::string& keys) -> Result<> {
        into.insert(into.begin(), NA_TRY(api::parse_label_keys(keys)));
        return {};
      },
      "Size pods that have no lasting owner, such as CI runners, by the value of this label");
  flags.add("--team-label", "LABEL", options->filter.team_label, api::parse_label_key,
            "The label of a workload or its namespace that names its team. Default: team");
  flags.add_text("--manifests", "FILE", options->manifests,
                 "Write the NeuralAutoscalers that would apply it");
  add_prices(flags, options->prices);
  flags.add("--simulated-pods", "N", options->simulated_pods, number_within(0, 200'000),
            "Count nodes from a sample of about this many; 0 counts none. Default: 1000");
  add_node_autoscaler(flags, options->nodes);
  add_model(flags, options->model);
  flags.set_example(
      "scan -o html > report.html\nscan -n shop -p http://localhost:9090 --manifests shop.yaml",
      kRiskNotes);
  return [options] { return run_scan(*options); };
}

}  // namespace na::cli
