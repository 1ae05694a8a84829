#include "sandbox/gpu_cloud.h"

#include "api/core/objects.h"
#include "api/core/placement.h"
#include "api/core/scheduling.h"

namespace na::sandbox {
namespace {

constexpr Amounts kNodeSize{16'000, 64 * model::kGi};
/// Cluster Autoscaler's cut-off.
constexpr int kLowestPriority = -10;

/// KAI holds each shared GPU with a pod, so kube-scheduler sees that it is taken.
constexpr std::string_view kReservation =
    R"({{"metadata": {{"name": "reservation-{0}"}}, "spec": {{"nodeName": "{0}",
  "containers": [{{"name": "hold", "image": "example.invalid/simulated", "resources": {{"limits": {{"nvidia.com/gpu": "1"}}}}}}]}}}})";

std::vector<model::Pod> pods_in(json::View list) {
  std::vector<model::Pod> pods;
  for (const json::View item : list["items"].items()) pods.push_back(api::decode_pod(item));
  return pods;
}

}  // namespace

Result<> mark_unschedulable(kube::Client& client, const std::string& ns, const std::string& pod) {
  NA_TRY(client.send(
      {.method = "PATCH",
       .path = kube::kPods.named(ns, pod) + "/status",
       .body =
           R"({"status": {"conditions": [{"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}]}})",
       .content_type = kube::kStrategicPatch}));
  return {};
}

GpuCloud::GpuCloud(ControlPlane& plane, Nodes& nodes, std::string ns, model::Amount card_mib,
                   Duration boot_time)
    : client_(plane.client()),
      nodes_(nodes),
      ns_(std::move(ns)),
      card_mib_(card_mib),
      boot_time_(boot_time),
      thread_([this](const std::stop_token& stop) {
        while (sleep_for(200ms, stop)) (void)step(stop);  // What fails is tried again.
      }) {}

Result<> GpuCloud::step(const std::stop_token& stop) {
  const json::Document placeholders = NA_TRY(client_.send(
      {.path = kube::kPods.all(), .parameters = {{"labelSelector", std::string(api::kShapeLabel)}}},
      stop));
  for (const model::Pod& pod : pods_in(NA_TRY(client_.get(kube::kPods.in(ns_), stop)).root())) {
    const model::Scheduling* s = pod.scheduling.get();
    if (s != nullptr && !s->bound && s->scheduler == "kai-scheduler" && s->gpu && *s->gpu &&
        s->other_gates.empty()) {
      NA_TRY(schedule(pod, pods_in(placeholders.root())));
    }
  }
  return scale(placeholders.root());
}

Result<> GpuCloud::schedule(const model::Pod& pod, const Pods& placeholders) {
  const model::GpuRequest request = **pod.scheduling->gpu;
  const model::Amount share =
      request.share + model::scale_up(request.memory_mib, model::kWholeGpu, card_mib_);
  for (auto& [node, used] : shares_in_use_) {
    // A node is left to its placeholder for a moment, which is the harder order of events.
    const bool is_new = used == 0 && uptime() - added_at_ < 1s;
    if (is_new || used + share > model::kWholeGpu ||
        std::ranges::contains(placeholders, node, &model::Pod::node))
      continue;
    if (used == 0)
      NA_TRY(client_.send({.method = "POST",
                           .path = kube::kPods.in(ns_),
                           .body = fmt::format(kReservation, node)}));
    NA_TRY(client_.send(
        {.method = "POST",
         .path = kube::kPods.named(ns_, pod.name) + "/binding",
         .body = fmt::format(R"({{"metadata": {{"name": "{}"}}, "target": {{"name": "{}"}}}})",
                             pod.name, node)}));
    used += share;
    return {};
  }
  return pod.scheduling->unschedulable ? Result<>() : mark_unschedulable(client_, ns_, pod.name);
}

/// One node at a time, for a pod that either autoscaler would act on.
Result<> GpuCloud::scale(json::View placeholders) {
  const std::string name = fmt::format("{}-{}", ns_, shares_in_use_.size() + 1);
  const model::NodeTraits next{
      name,
      {{"pool", ns_}, {"nvidia.com/gpu.memory", std::to_string(card_mib_)}},
      {{"dedicated", "", "NoSchedule"}},
      true};
  const bool wanted = std::ranges::any_of(placeholders["items"].items(), [&](json::View item) {
    const model::Pod pod = api::decode_pod(item);
    return pod.scheduling->unschedulable && pod.scheduling->live && !pod.scheduling->bound &&
           item["spec"]["priority"].integer() >= kLowestPriority &&
           api::admits(item["spec"], next) &&
           total_of(pod.containers, model::Resource::kCpu).request <= kNodeSize.cpu;
  });

  booting_since_ = wanted ? booting_since_.value_or(uptime()) : std::optional<Duration>();
  if (!wanted || uptime() - *booting_since_ < boot_time_) return {};
  booting_since_.reset();
  NA_TRY(nodes_.add(next, kNodeSize));
  shares_in_use_[name] = 0;
  added_at_ = uptime();
  return {};
}

}  // namespace na::sandbox
