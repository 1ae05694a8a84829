#include "admin/doctor.h"
#include "api/core/objects.h"
#include "base/text.h"
#include "cluster/cluster.h"
#include "controllers/moves/held_room.h"
#include "kube/informer.h"
#include "scan/inventory.h"

namespace na::admin {
namespace {

/// What the autoscalers ask for, and how they stand.
struct Census {
  std::vector<std::string> releasing;
  std::vector<std::string> blocked;
  std::vector<std::string> unmovable;
  size_t moving = 0;

  void add(json::View object) {
    const api::Autoscaler one = api::decode_autoscaler(object);
    if (!one.spec || !one.spec->changes_pods()) return;
    const model::Settings& settings = *one.spec->settings;
    const api::Status status = one.status.unpack();
    const std::string name = printable(one.workload);
    if (settings.node_room == model::NodeRoomPolicy::kRelease &&
        settings.strategy == model::Strategy::kInPlace)
      releasing.push_back(name);
    if (status.totals && status.totals->blocked != model::PerResource<model::Amount>())
      blocked.push_back(name);
    if (settings.strategy != model::Strategy::kInPlaceOrMove) return;
    ++moving;
    const api::Condition* movable = find_condition(status.conditions, "Movable");
    if (movable != nullptr && (movable->reason == "MovesDisabled" ||
                               movable->reason == "EvictionRefused" || movable->reason == "NoRoom"))
      unmovable.push_back(fmt::format("{}: {}", name, printable(movable->message)));
  }
};

Check node_autoscaler(kube::Client& kube, const Census& census) {
  using enum Check::Outcome;
  constexpr const char* kName = "Node autoscaler";
  // Managed clusters run it out of sight, but it always leaves its status here.
  const auto status = kube.get(
      kube::Kind{"/api/v1", "configmaps"}.named("kube-system", "cluster-autoscaler-status"));
  const bool karpenter = kube.get("/apis/karpenter.sh/v1").has_value();
  if (!karpenter && !status && status.error().status != kube::kNotFound)
    return {kName, kSkipped,
            "Karpenter is not here, and you may not read Cluster Autoscaler's status"};
  if (!karpenter && !status)
    return {kName, kOk,
            "none was found, so freed room saves no node by itself; InPlace suits that"};
  const std::string_view name = karpenter ? "Karpenter" : "Cluster Autoscaler";
  if (!census.releasing.empty()) {
    return {kName, kWarning,
            fmt::format(
                "{} takes the room that is cut at night from {} with nodeRoom: Release, such as {}",
                name, counted(census.releasing.size(), "workload"), census.releasing.front()),
            "use nodeRoom: Keep, the default"};
  }
  const bool buffers = kube.get(std::string(controllers::kCapacityBuffers.group_path)).has_value();
  return {
      kName, kOk,
      fmt::format("{}; {}. Moves would hold room by {}", name,
                  karpenter ? "InPlace suits it, and InPlaceOrMove also gives nodes back at night"
                            : "it removes only nodes that are less than half full, unless "
                              "--scale-down-utilization-threshold is raised",
                  buffers ? "CapacityBuffers, if they are turned on" : "placeholder pods")};
}

/// Nothing if every node can do what the API server can, or if that cannot be read.
std::optional<Check> lagging_nodes(kube::Client& kube) {
  const auto server = scan::read_resize_support(kube);
  if (!server) return std::nullopt;
  std::vector<model::Node> lagging;
  const auto add = [&](json::View object) {
    model::Node node = api::decode_node(object);
    const model::ResizeSupport own = server->on(node);
    if (own.lower_memory_limit != server->lower_memory_limit || own.sidecars != server->sidecars)
      lagging.push_back(std::move(node));
  };
  if (!kube::list_each(kube, {.path = "/api/v1/nodes"}, add) || lagging.empty())
    return std::nullopt;
  const model::Node& oldest = *std::ranges::min_element(lagging, {}, &model::Node::kubelet_minor);
  return Check{
      "Kubelet versions", Check::Outcome::kWarning,
      fmt::format("the kubelet is older than the API server on {}, such as {} with 1.{}, so memory "
                  "limits are not lowered there{}",
                  counted(lagging.size(), "node"), printable(oldest.name), oldest.kubelet_minor,
                  server->on(oldest).sidecars ? "" : ", nor native sidecars resized"),
      "upgrade those nodes to 1.34 or later"};
}

}  // namespace

Checks check_nodes(kube::Client& kube, const std::string& ns) {
  using enum Check::Outcome;
  Census census;
  const bool listed = kube::list_each(kube, {.path = cluster::kAutoscalers.in(ns)},
                                      std::bind_front(&Census::add, &census))
                          .has_value();
  Check room{"Room on nodes", kOk, "no pod's growth is stopped by a full node"};
  Check moves{"Moves", kOk,
              fmt::format("nothing that can be mended forbids them for {}",
                          counted(census.moving, "workload"))};
  if (!listed) room = {room.name, kSkipped, "autoscalers cannot be listed"};
  if (census.moving == 0)
    moves = {moves.name, kSkipped, "no autoscaler was found with InPlaceOrMove"};
  if (!census.blocked.empty()) {
    room = {
        room.name, kWarning,
        fmt::format("full nodes stop the growth of {}, such as {}",
                    counted(census.blocked.size(), "workload"), census.blocked.front()),
        "restart it, so that its new pods call for a node, or use resize.strategy: InPlaceOrMove"};
  }
  if (!census.unmovable.empty()) {
    moves = {moves.name, kWarning,
             fmt::format("the pods of {} cannot be moved, such as {}",
                         counted(census.unmovable.size(), "workload"), census.unmovable.front()),
             "mend that cause, or use resize.strategy: InPlace"};
  }
  Checks checks{node_autoscaler(kube, census), room, moves};
  if (auto lagging = lagging_nodes(kube)) checks.push_back(std::move(*lagging));
  return checks;
}

}  // namespace na::admin
