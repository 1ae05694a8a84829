#include "sandbox/node_autoscaler.h"

#include <algorithm>

#include "api/core/containers.h"
#include "api/core/objects.h"
#include "api/core/placement.h"
#include "base/text.h"

namespace na::sandbox {
namespace {

constexpr kube::Kind kNodeObjects{"/api/v1", "nodes"};

model::Amount cpu_of(const model::Pod& pod) { return held_by(pod, model::Resource::kCpu).request; }

}  // namespace

NodeAutoscaler::NodeAutoscaler(ControlPlane& plane, Nodes& nodes, Options options)
    : client_(plane.client()),
      nodes_(nodes),
      options_(std::move(options)),
      traits_{"",
              {{"pool", options_.pool}, {"karpenter.sh/nodepool", options_.pool}},
              {{"dedicated", "", "NoSchedule"}}},
      thread_([this](const std::stop_token& stop) {
        while (sleep_for(200ms, stop)) (void)step(stop);  // What fails is tried again.
      }) {}

NodeAutoscaler::~NodeAutoscaler() {
  thread_ = {};
  for (const std::string& name : names_)
    (void)client_.send({"DELETE", kNodeObjects.named("", name)});
}

std::string NodeAutoscaler::placement() const {
  return fmt::format(
      "nodeSelector: {{pool: {}}}, tolerations: [{{key: dedicated, operator: Exists}}]",
      options_.pool);
}

Result<> NodeAutoscaler::step(const std::stop_token& stop) {
  std::vector<model::Pod> pods;
  std::map<std::string, std::string> namespaces;  // By UID.
  std::string seen;
  bool wanted = false;
  const json::Document list = NA_TRY(client_.get(kube::kPods.all(), stop));
  for (const json::View item : list["items"].items()) {
    if (item["spec"]["nodeSelector"]["pool"].text() != options_.pool) continue;
    const model::Pod& pod = pods.emplace_back(api::decode_pod(item));
    namespaces[pod.uid] = item["metadata"]["namespace"].string();
    seen += pod.uid + pod.node + (pod.ready ? "+" : "-");
    wanted = wanted || (api::condition_of(item["status"], "PodScheduled")["reason"].text() ==
                            "Unschedulable" &&
                        !item["status"]["nominatedNodeName"] && !pod.deleting &&
                        cpu_of(pod) <= options_.node.cpu && api::admits(item["spec"], traits_));
  }
  if (std::exchange(last_seen_, seen) != seen) changed_at_ = uptime();

  wanted = wanted && !out_of_capacity_;
  booting_since_ = wanted ? booting_since_.value_or(uptime()) : std::optional<Duration>();
  if (wanted && uptime() - *booting_since_ >= options_.boot_time) return add_node();
  if (!draining_.empty()) return drain(pods, namespaces);
  const bool quiet = std::ranges::all_of(pods, &model::Pod::ready) &&
                     uptime() - changed_at_ >= options_.consolidate_after;
  return quiet ? consolidate(pods) : Result<>();
}

Result<> NodeAutoscaler::add_node() {
  model::NodeTraits node = traits_;
  node.name = fmt::format("{}-{}", options_.pool, ++added_);
  NA_TRY(nodes_.add(node, options_.node));
  names_.insert(node.name);
  count_ = names_.size();
  // The scheduler gets time to use it, before another is called for.
  booting_since_ = uptime() + 2s;
  changed_at_ = uptime();
  return {};
}

/// By CPU, which is what fills these nodes.
Result<> NodeAutoscaler::consolidate(const std::vector<model::Pod>& pods) {
  std::map<std::string, model::Amount> requested;
  for (const std::string& name : names_) requested[name] = 0;
  for (const model::Pod& pod : pods) requested[pod.node] += cpu_of(pod);
  const auto emptiest = [&] {
    return std::ranges::min_element(requested, {}, [](const auto& node) { return node.second; });
  };
  if (requested.empty()) return {};
  const std::string candidate = requested.extract(emptiest()).key();
  for (const model::Pod& pod : pods) {
    if (pod.node != candidate) continue;
    if (requested.empty() || emptiest()->second + cpu_of(pod) > options_.node.cpu) return {};
    emptiest()->second += cpu_of(pod);
  }
  NA_TRY(client_.send({"PATCH",
                       kNodeObjects.named("", candidate),
                       {},
                       R"({"spec":{"unschedulable":true}})",
                       kube::kMergePatch}));
  draining_ = candidate;
  return {};
}

Result<> NodeAutoscaler::drain(const std::vector<model::Pod>& pods,
                               const std::map<std::string, std::string>& namespaces) {
  for (const model::Pod& pod : pods) {
    if (pod.node != draining_ || pod.deleting) continue;
    NA_TRY(client_.relay(
        {.method = "POST",
         .path = kube::kPods.named(namespaces.at(pod.uid), pod.name) + "/eviction",
         .body = fmt::format(
             R"({{"apiVersion":"policy/v1","kind":"Eviction","metadata":{{"name":{}}}}})",
             string_literal(pod.name))}));
  }
  if (std::ranges::contains(pods, draining_, &model::Pod::node)) return {};
  NA_TRY(client_.send({"DELETE", kNodeObjects.named("", draining_)}));
  names_.erase(std::exchange(draining_, ""));
  count_ = names_.size();
  return {};
}

}  // namespace na::sandbox
