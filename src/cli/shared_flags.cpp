#include "cli/shared_flags.h"

#include "sources/prometheus/aws.h"
#include "usage_files/amounts.h"

namespace na::cli {
namespace {

using Pair = std::pair<std::string, std::string>;

/// The error does not repeat the text, which may hold a secret.
Result<Pair> parse_pair(std::string_view text, char separator) {
  const size_t at = text.find(separator);
  if (at == 0 || at == std::string_view::npos) return fail("must be NAME{}VALUE", separator);
  return Pair(trim(text.substr(0, at)), trim(text.substr(at + 1)));
}

Result<> check_label(const std::string& name) {
  return sources::is_label_name(name) ? Result<>() : fail("{} is not a label name", excerpt(name));
}

Result<> rename_label(sources::Dialect& dialect, const std::string& text) {
  const auto [usual, own] = NA_TRY(parse_pair(text, '='));
  NA_TRY(check_label(own));
  for (const auto& [name, slot] : {std::pair{"namespace", &dialect.ns},
                                   {"pod", &dialect.pod},
                                   {"container", &dialect.container},
                                   {"cluster", &dialect.cluster}}) {
    if (usual != name) continue;
    *slot = own;
    return {};
  }
  return fail("{} is not one of namespace, pod, container, cluster", excerpt(usual));
}

}  // namespace

Result<std::string> parse_namespace(std::string_view text) {
  if (is_object_name(text)) return std::string(text);
  return fail("{} is not a namespace's name", excerpt(text));
}

void add_output(Flags& flags, report::Format& format, Html html) {
  static constexpr auto kFormats = std::to_array<EnumName<report::Format>>({
      {report::Format::kTable, "table"},
      {report::Format::kJson, "json"},
      {report::Format::kCsv, "csv"},
      {report::Format::kHtml, "html"},
  });
  static constexpr std::array kWithoutHtml{kFormats[0], kFormats[1], kFormats[2]};
  if (html == Html::kYes) {
    flags.add("-o,--output", "FORMAT", format, one_of(kFormats),
              "table (the default), json, csv, or html for a self-contained page");
  } else {
    flags.add("-o,--output", "FORMAT", format, one_of(kWithoutHtml),
              "table (the default), json or csv");
  }
}

void add_cluster(Flags& flags, ClusterFlags& cluster) {
  flags.add_text("--kubeconfig", "FILE", cluster.kubeconfig,
                 "Default: KUBECONFIG, the pod's service account, or ~/.kube/config");
  flags.add_text("--context", "NAME", cluster.context, "The kubeconfig context to use");
}

void add_prometheus(Flags& flags, scan::PrometheusFlags& prometheus) {
  const Flag url =
      flags.add("-p,--prometheus-url,--prometheus", "URL", prometheus.url, http::Url::parse,
                "Default: look for one in the cluster, and reach it through the API server");
  flags
      .add("--prometheus-service", "NS/NAME:PORT", prometheus.service, scan::Service::parse,
           "The Service to reach through the API server")
      .excludes(url);
  prometheus.find_cluster = [file = flags.text_of("--kubeconfig"),
                             context = flags.text_of("--context")] {
    return kube::find_config(file(), context());
  };
  const Flag file = flags
                        .add_text("--prometheus-token-file", "FILE", prometheus.token_file,
                                  "A bearer token, which is read again as it changes")
                        .needs(url);
  const Flag command =
      flags
          .add_text("--prometheus-token-command", "COMMAND", prometheus.token_command,
                    "Prints a bearer token, as 'gcloud auth print-access-token' does")
          .needs(url)
          .excludes(file);
  flags
      .add("--prometheus-sigv4-region", "REGION", prometheus.sigv4_region,
           sources::parse_aws_region,
           "Sign requests with your AWS credentials. Default: the region in an Amazon workspace's "
           "URL")
      .needs(url)
      .excludes(file)
      .excludes(command);
  flags.add_text("--prometheus-ca", "FILE", prometheus.ca_file, "PEM certificates to trust")
      .needs(url);
  const auto header = [&](const std::string& text) {
    return parse_pair(text, ':').transform(
        [&](const Pair& one) { prometheus.headers[lower_case(one.first)] = one.second; });
  };
  flags.add_repeated("--prometheus-header", "NAME:VALUE", header, "Such as X-Scope-OrgID: prod");
  const auto matcher = [&](const std::string& text) -> Result<> {
    const auto [name, value] = NA_TRY(parse_pair(text, '='));
    prometheus.dialect.matchers[name] = value;
    return check_label(name);
  };
  flags.add_repeated("--prometheus-matcher", "NAME=VALUE", matcher,
                     "A label that every series must have, such as cluster=prod");
  flags.add_repeated("--prometheus-label", "USUAL=OWN",
                     std::bind_front(rename_label, std::ref(prometheus.dialect)),
                     "For a server that names a label differently, such as pod=pod_name");
  flags.add("--prometheus-delay", "DURATION", prometheus.delay, duration_of_at_least(0s),
            "How far short of now to stop reading. Default: as far as samples are late");
}

void add_model_choice(Flags& flags, std::optional<model::ForecastModel>& choice) {
  flags.add("--model", "NAME", choice, one_of(model::kForecastModels),
            "Auto (the default), Builtin, Chronos2 or Histogram");
}

void add_model(Flags& flags, ModelFlags& model) {
  static constexpr auto kPrecisions = std::to_array<EnumName<chronos::Precision>>({
      {chronos::Precision::kFp32, "fp32"},
      {chronos::Precision::kInt8, "int8"},
  });
  flags
      .add_text("--model-path", "PATH", model.path,
                "A Chronos-2 checkpoint folder, or an ONNX export")
      .from_variable("MODEL_PATH");
  flags.add("--model-precision", "NAME", model.options.precision, one_of(kPrecisions),
            "fp32 (the default), or int8 for about twice the speed");
}

void add_sizing(Flags& flags, SizingFlags& sizing) {
  flags.add_text("-f,--manifest", "FILE", sizing.manifest,
                 "Take settings from a NeuralAutoscaler; flags override them");
  const Flag risk =
      flags.add("--risk-percent,--risk", "N", sizing.risk_percent, number_within(0.01, 50.0),
                "The share of steps in which mean CPU usage may exceed the request. Default: 1");
  flags
      .add("--headroom-percent", "N", sizing.headroom_percent, number_within(0.0, 1000.0),
           "A fixed margin in place of the learned one")
      .excludes(risk);
  flags.add("--min-change-percent", "N", sizing.min_change_percent, number_within(0.0, 100.0),
            "Skip smaller changes");
  flags.add("--horizon", "N", sizing.horizon, number_within(1, 10'000),
            "How many steps to look ahead. Default: 12");
  flags.add("--step", "DURATION", sizing.step, duration_of_at_least(100ms),
            "The length of a forecast step. Default: 1m");
  add_model_choice(flags, sizing.model);
}

void add_prices(Flags& flags, report::Prices& prices) {
  flags.add("--cpu-price", "N", prices.hourly.cpu, number_within(0.0, 1e6),
            fmt::format("Of a core for an hour. Default: {}", prices.hourly.cpu));
  flags.add("--memory-price", "N", prices.hourly.memory, number_within(0.0, 1e6),
            fmt::format("Of a GiB for an hour. Default: {}", prices.hourly.memory));
  flags.add_text("--currency", "SIGN", prices.currency, "What those prices are in. Default: $");
}

void add_reading(Flags& flags, usage_files::ReadOptions& options) {
  flags.add_text("--cpu-column", "NAME", options.columns.cpu,
                 "The column that holds CPU usage, where the header does not say");
  flags.add_text("--memory-column", "NAME", options.columns.memory, "The same for memory");
  for (const model::Resource resource : model::kResources) {
    flags.add(fmt::format("--{}-unit", name_of(resource)), "UNIT", options.units[resource],
              std::bind_front(usage_files::unit_size, resource),
              resource == model::Resource::kCpu
                  ? "Of CPU numbers that have none: cores, m, u, n or %"
                  : "Of memory numbers that have none: B, KiB, MB, MiB, GiB or the like");
  }
  flags.add_switch("--cpu-counter", options.cpu_counter,
                   "CPU is the seconds used so far; with --cpu-unit n, the nanoseconds");
  flags.add_text("--time-column", "NAME", options.time_column,
                 "The column that holds the time, where the header does not say");
  flags.add_text("--time-format", "FORMAT", options.time_format,
                 "How times are written, as for strptime: '%d/%m/%Y %H:%M'");
  const auto add_name = [&names = options.name_columns](const std::string& name) {
    names.push_back(name);
    return Result<>();
  };
  flags.add_repeated("--name-column", "NAME", add_name,
                     "A column that says which series a row belongs to, or none for one series");
}

void add_usage_paths(Flags& flags, std::vector<std::string>& paths) {
  const auto add_path = [&paths](const std::string& path) {
    paths.push_back(path);
    return Result<>();
  };
  flags
      .add_repeated("PATH", "", add_path,
                    "CSV or Prometheus JSON files of usage, or folders of them")
      .required();
}

void add_node_autoscaler(Flags& flags, simulator::NodePool::Options& nodes) {
  flags.add(
      "--consolidation", "NAME", nodes.consolidation, one_of(simulator::kConsolidations),
      "How simulated nodes are given back: Karpenter (the default), ClusterAutoscaler or None");
  flags.add("--scale-down-utilization-threshold", "SHARE", nodes.unneeded_below,
            number_within(0.0, 1.0),
            "ClusterAutoscaler removes only nodes that are less full. Default: 0.5");
  flags.add("--node-start-up", "DURATION", nodes.start_up, duration_of_at_least(0s),
            "How long a simulated node takes to be ready. Default: 0s");
}

}  // namespace na::cli
