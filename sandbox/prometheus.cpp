#include "sandbox/prometheus.h"

#include <set>

#include "base/system.h"

namespace na::sandbox {
namespace {

constexpr std::string_view kScrapeConfig = R"(
scrape_configs:
  - {{job_name: cadvisor, scrape_interval: 1s, static_configs: [{{targets: ["127.0.0.1:{}"]}}]}}
)";

std::string container_lines(const PodUsage& pod, const ContainerUsage& container) {
  return fmt::format(
      "container_cpu_usage_seconds_total{{{0}}} {1} {3}\ncontainer_memory_working_set_bytes{{{0}}} "
      "{2} {3}\n",
      fmt::format(R"(namespace="{}",pod="{}",container="{}")", pod.ns, pod.name, container.name),
      container.cpu_seconds, container.usage.memory, pod.measured_at.time_since_epoch().count());
}

std::string exposition(const std::vector<PodUsage>& pods) {
  std::set<std::string> lines;
  const auto add_owner = [&](std::string_view owned, const PodUsage& pod, std::string_view name,
                             std::string_view kind, std::string_view owner) {
    lines.insert(fmt::format(
        "kube_{0}_owner{{namespace=\"{1}\",{0}=\"{2}\",owner_kind=\"{3}\",owner_name=\"{4}\"}} 1\n",
        owned, pod.ns, name, kind, owner));
  };
  for (const PodUsage& pod : pods) {
    for (const ContainerUsage& container : pod.containers)
      lines.insert(container_lines(pod, container));
    add_owner("pod", pod, pod.name, pod.owner_kind, pod.owner_name);
    if (pod.owner_kind != "ReplicaSet") continue;
    add_owner("replicaset", pod, pod.owner_name, "Deployment",
              pod.owner_name.substr(0, pod.owner_name.rfind('-')));
  }
  std::string text;
  for (const std::string& line : lines) text += line;
  return text;
}

}  // namespace

Result<std::unique_ptr<Prometheus>> Prometheus::start(const std::vector<std::string>& flags) {
  std::unique_ptr<Prometheus> server(new Prometheus);
  const Scratch& files = server->files_;
  const std::string address = fmt::format("127.0.0.1:{}", free_port());
  server->url_ = "http://" + address;
  NA_TRY(write_file(files / "config.yaml", ""));
  Command command{{tool("prometheus"), "--config.file=" + files / "config.yaml",
                   "--storage.tsdb.path=" + files / "data", "--web.listen-address=" + address,
                   "--web.enable-remote-write-receiver", "--web.enable-lifecycle",
                   // Keeps a backfill of weeks in memory, with no compaction to wait for.
                   "--storage.tsdb.min-block-duration=30d", "--storage.tsdb.max-block-duration=30d",
                   "--storage.tsdb.retention.time=90d"}};
  command.arguments.append_range(flags);
  server->process_ = NA_TRY(Process::start(command, files / "log"));
  const auto ready = [&] {
    const auto answer = server->http_.send({.url = server->url_ + "/-/ready", .proxy = ""});
    return answer && answer->ok();
  };
  if (!wait_until(ready, 1min))
    return fail("Prometheus did not start:\n{}", tail_of(files / "log"));
  return server;
}

Result<> Prometheus::backfill(const std::vector<TimeSeries>& series) {
  const http::Response answer = NA_TRY(http_.send({.method = "POST",
                                                   .url = url_ + "/api/v1/write",
                                                   .headers = {{"Content-Encoding", "snappy"}},
                                                   .body = encode_remote_write(series),
                                                   .proxy = ""}));
  if (!answer.ok()) return fail("Prometheus refused a backfill: {}", answer.body);
  return {};
}

Result<> Prometheus::scrape(const Nodes& nodes, const std::function<std::string()>& more) {
  exporter_ = NA_TRY(http::Server::start({}, [&nodes, more](const http::Incoming& /*request*/) {
    return http::Response{
        200, exposition(nodes.usage()) + (more ? more() : ""), {{"Content-Type", "text/plain"}}};
  }));
  return reconfigure(fmt::format(kScrapeConfig, exporter_->port()));
}

Result<> Prometheus::reconfigure(const std::string& config) {
  NA_TRY(write_file(files_ / "config.yaml", config));
  const http::Response answer =
      NA_TRY(http_.send({.method = "POST", .url = url_ + "/-/reload", .proxy = ""}));
  if (!answer.ok()) return fail("Prometheus refused its configuration: {}", answer.body);
  return {};
}

}  // namespace na::sandbox
