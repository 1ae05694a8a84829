#include "sandbox/demo/board.h"

#include <set>

#include <fmt/ranges.h>

#include "api/core/objects.h"
#include "api/crd/autoscaler.h"

namespace na::sandbox {
namespace {

using model::Resource;

constexpr std::string_view kRow = "{:<24}{:<10}{:>7}{:>9}{:>8}  {:>8}{:>9}{:>9}{:>8}\n";

std::string shown(Resource resource, double amount) {
  if (resource == Resource::kCpu) return fmt::format("{:.0f}m", amount);
  return fmt::format("{:.0f}Mi", amount / model::kMi);
}

std::string forecast_of(const api::Status& status, const std::string& container,
                        Resource resource) {
  const auto found = std::ranges::find(status.containers, container, &api::ContainerStatus::name);
  if (found == status.containers.end()) return "-";
  const auto& figures = resource == Resource::kCpu ? found->cpu : found->memory;
  if (!figures || figures->forecast.empty()) return "-";
  return shown(resource,
               Quantity::parse(figures->forecast).value().real() * amounts_per_unit(resource));
}

}  // namespace

Result<std::string> Board::render() {
  kube::Client& client = sandbox_.plane().client();
  const json::Document autoscalers = NA_TRY(
      client.get(fmt::format("/apis/{}/namespaces/{}/neuralautoscalers", api::kApiVersion, ns_)));
  std::map<std::string, api::Status> statuses;
  std::set<std::string> models;
  std::int64_t samples = 0;
  for (const json::View item : autoscalers["items"].items()) {
    const api::Autoscaler autoscaler = api::decode_autoscaler(item);
    const api::Status& status = statuses[autoscaler.name] = autoscaler.status.unpack();
    if (status.last_forecast) models.insert(status.last_forecast->model_version);
    samples = std::max(samples, status.last_metrics_count.value_or(0));
  }
  std::map<std::pair<std::string, std::string>, Usage> usages;
  for (const PodUsage& pod : sandbox_.nodes().usage()) {
    for (const ContainerUsage& container : pod.containers)
      usages[{pod.name, container.name}] = container.usage;
  }

  std::string table = fmt::format("{:34}{:-^24}  {:-^26}\n", "", " CPU ", " MEMORY ") +
                      fmt::format(kRow, "POD", "CONTAINER", "USAGE", "FORECAST", "REQUEST", "USAGE",
                                  "FORECAST", "REQUEST", "RESIZES");
  const json::Document pods = NA_TRY(client.get(kube::kPods.in(ns_)));
  for (const json::View item : pods["items"].items()) {
    const model::Pod pod = api::decode_pod(item);
    const api::Status& status = statuses[item["metadata"]["labels"]["app"].string()];
    for (const model::Container& container : pod.containers) {
      if (!container.in_force) continue;
      const model::Sizes sizes = *container.in_force;
      Seen& seen = seen_.try_emplace(pod.uid + container.name, sizes).first->second;
      if (std::exchange(seen.sizes, sizes) != sizes) {
        ++seen.resizes;
        ++resizes_;
      }
      const Usage usage = usages[{pod.name, container.name}];
      const auto request = [&](Resource resource) {
        return shown(resource, static_cast<double>(sizes[resource].request));
      };
      table += fmt::format(kRow, pod.name, container.name, shown(Resource::kCpu, usage.cpu),
                           forecast_of(status, container.name, Resource::kCpu),
                           request(Resource::kCpu), shown(Resource::kMemory, usage.memory),
                           forecast_of(status, container.name, Resource::kMemory),
                           request(Resource::kMemory), seen.resizes);
    }
  }
  if (resizes_ == 0)
    return table +
           fmt::format("\nWarming up: forecasts start at 16 samples ({} so far).\n", samples);
  return table +
         fmt::format(
             "\nForecasts, by {}, are for the median pod; each request follows its own pod.\n",
             fmt::join(models, " and "));
}

}  // namespace na::sandbox
