#include "cli/arguments.h"

#include "base/system.h"
#include "cli/admin.h"
#include "cli/export.h"
#include "cli/forecast.h"
#include "cli/pull.h"
#include "cli/replay.h"
#include "cli/run_flags.h"
#include "cli/scan_flags.h"
#include "cli/shared_flags.h"
#include "cli/simulate.h"

namespace na::cli {
namespace {

Action define_explain(Flags& flags) {
  const auto options = std::make_shared<AdminOptions>();
  flags
      .add("WORKLOAD", "", options->workload, model::parse_workload_name,
           "Such as deploy/api, cronjob/report, rollout/web or selector/app=ci")
      .required();
  flags.add("-n,--namespace", "NAME", options->ns, parse_namespace, "Default: the context's");
  add_output(flags, options->format, Html::kYes);
  add_cluster(flags, options->cluster);
  add_prometheus(flags, options->prometheus);
  flags.set_example("explain deploy/api -n shop");
  return [options] { return run_explain(*options); };
}

Action define_doctor(Flags& flags) {
  const auto options = std::make_shared<AdminOptions>();
  flags.add("-n,--namespace", "NAME", options->ns, parse_namespace,
            "Where to check pods and your rights. Default: everywhere");
  add_output(flags, options->format, Html::kNo);
  add_cluster(flags, options->cluster);
  add_prometheus(flags, options->prometheus);
  flags.set_example("doctor --context staging");
  return [options] { return run_doctor(*options); };
}

std::shared_ptr<AdminOptions> add_scope(Flags& flags) {
  auto options = std::make_shared<AdminOptions>();
  flags.add("WORKLOAD", "", options->workload, model::parse_workload_name,
            "Only this one, such as deploy/api");
  flags.add("-n,--namespace", "NAME", options->ns, parse_namespace,
            "Only this namespace. Default: the whole cluster, or for a workload the context's");
  add_cluster(flags, options->cluster);
  return options;
}

Action define_pause(Flags& flags) {
  const auto options = add_scope(flags);
  flags.add_text("--reason", "TEXT", options->reason, "For whoever finds the pause");
  flags.add("--for", "DURATION", options->pause_for, duration_of_at_least(1s),
            "End by itself after this long, such as 2h. Default: never");
  flags.add_switch("--cuts-only", options->cuts_only,
                   "Stop only cuts; growth, rescues and new pods' sizes go on");
  flags.set_example(
      "pause --reason \"incident 412\"\npause deploy/api -n shop --for 2h --cuts-only");
  return [options] { return run_pause(*options); };
}

Action define_resume(Flags& flags) {
  const auto options = add_scope(flags);
  flags.set_example("resume -n shop");
  return [options] { return run_resume(*options); };
}

Action define_undo(Flags& flags) {
  const auto options = add_scope(flags);
  flags.add_switch("--never-lower", options->never_lower, "Only raise what is below its template");
  flags.add_switch("--dry-run", options->dry_run,
                   "Show what would change; neither pause nor resize");
  add_output(flags, options->format, Html::kNo);
  flags.set_example("undo --dry-run\nundo deploy/api -n shop --never-lower");
  return [options] { return run_undo(*options); };
}

Action define_cleanup(Flags& flags) {
  const auto options =
      std::make_shared<AdminOptions>(AdminOptions{.ns = "neural-autoscaler-system"});
  flags.add("--namespace", "NAME", options->ns, parse_namespace,
            "The operator's own. Default: " + options->ns);
  flags.add("--placeholder-namespace", "NAME", options->placeholder_ns, parse_namespace,
            "That of the GPU placeholders. Default: the operator's own");
  add_cluster(flags, options->cluster);
  flags.set_example("cleanup --context staging");
  return [options] { return run_cleanup(*options); };
}

Action define_replay(Flags& flags) {
  const auto options = std::make_shared<ReplayOptions>();
  add_usage_paths(flags, options->paths);
  add_reading(flags, options->reading);
  flags.add_text("--decisions", "DIR", options->decisions,
                 "Write the request in force at each sample to files in this folder");
  add_sizing(flags, options->sizing);
  add_hpa(flags, options->hpa);
  flags.add("--template-cpu", "CORES", options->template_cpu,
            amount_above_zero(model::Resource::kCpu),
            "What a pod under that HPA requests without us. Default: 1");
  flags.add_switch("--tune-vpa", options->tune_vpa,
                   "Also search VPA's percentile and margin, with hindsight");
  add_model(flags, options->model);
  add_prices(flags, options->prices);
  add_output(flags, options->format, Html::kYes);
  flags.set_example(
      "replay usage/ --risk-percent 0.5\nreplay pods.csv --memory-column '*' --memory-unit MiB\n"
      "replay load.csv --hpa-target 60 --template-cpu 2 --min-replicas 10 --pod-start-up 3m",
      kRiskNotes);
  return [options] { return run_replay(*options); };
}

Action define_forecast(Flags& flags) {
  const auto options = std::make_shared<ForecastOptions>();
  flags.add_text("FILE", "", options->file, "A CSV or Prometheus JSON file of usage").required();
  add_reading(flags, options->reading);
  flags.add("--horizon", "N", options->horizon, number_within(1, 10'000),
            "How many of the file's steps to forecast. Default: 12");
  add_model_choice(flags, options->choice);
  add_model(flags, options->model);
  flags.add("--context-length", "N", options->model.options.context_length,
            number_within(1, 1'000'000),
            "How many of the last samples the neural model sees. Default: 512");
  add_output(flags, options->format, Html::kNo);
  flags.set_example("forecast api.csv --horizon 24 -o json");
  return [options] { return run_forecast(*options); };
}

Action define_pull(Flags& flags) {
  const auto options = std::make_shared<PullOptions>();
  flags.add_text("NAME", "", options->name,
                 "A model on huggingface.co, or on HF_ENDPOINT. Default: " + options->name);
  flags.add_text("--dir,--model-path", "DIR", options->folder,
                 "Where to put it. Default: models/ and the last part of NAME");
  flags.set_example("model pull amazon/chronos-2");
  return [options] { return run_pull(*options); };
}

Action define_version(Flags& flags) {
  flags.set_example("version");
  return [] {
    fmt::println("neural-autoscaler {}", version());
    return Result<>();
  };
}

}  // namespace

int dispatch(int argc, const char* const* argv) {
  const std::vector<Command> commands{
      {"scan", "Show what it would save on a cluster's own history; read-only", define_scan},
      {"explain", "Show why a workload has its size, and what happens next", define_explain},
      {"export", "Write fixed sizes to Git: as kustomize patches, Helm values or edits",
       define_export},
      {"doctor", "Check the cluster, the operator and Prometheus", define_doctor},
      {"pause", "Stop every change to pods' sizes", define_pause},
      {"resume", "End a pause", define_resume},
      {"undo", "Pause, and put pods back to their templates' sizes", define_undo},
      {"cleanup", "After an uninstall, remove the webhook, gates and placeholders", define_cleanup},
      {"replay", "Backtest sizing on files of usage, beside VPA, KRR and Tortoise", define_replay},
      {"simulate", "Count the nodes that files of usage would take, beside VPA and KRR",
       define_simulate},
      {"forecast", "Forecast from the end of a file of usage", define_forecast},
      {"run", "Run the operator", define_run},
      {"model pull", "Download a Chronos-2 model", define_pull},
      {"version", "Print the version", define_version}};
  return run_one_of(commands, argc, argv);
}

}  // namespace na::cli
