#include "controllers/moves/held_room.h"

#include <set>

#include "api/core/containers.h"
#include "base/log.h"
#include "base/text.h"
#include "controllers/context.h"
#include "controllers/placeholder_pods.h"
#include "kube/informer.h"

namespace na::controllers {
namespace {

constexpr std::string_view kMovePrefix = "neural-autoscaler-move-";
constexpr Duration kTryBuffersAgainAfter = 1h;

/// A Deployment replaces a pod as soon as that is being deleted, and a StatefulSet once it has
/// gone. From then on the replacement has the room, or is about to take it.
std::set<std::string> rooms_in_use(const cluster::Cluster& cluster, Instant started_since) {
  std::set<std::string> names;
  for (const auto& autoscaler :
       cluster.autoscalers->all([](const api::Autoscaler& one) { return one.moving; })) {
    if (!autoscaler->spec || !autoscaler->spec->changes_pods() || !autoscaler->spec->target ||
        autoscaler->spec->target->selector())
      continue;
    const api::ValidSpec& spec = *autoscaler->spec;
    const model::StoredState stored = autoscaler->status.unpack().stored;
    if (stored.moves->started_at < started_since) continue;
    for (const model::MovingPod& moving : stored.moves->pods) {
      const auto pod = cluster.pods->find(spec.ns, moving.name);
      if (pod && pod->uid == moving.uid &&
          (!pod->deleting || spec.target->kind.traits().stable_names))
        names.insert(HeldRoom::name_for(moving.uid));
    }
  }
  return names;
}

}  // namespace

std::string HeldRoom::name_for(std::string_view pod_uid) {
  return fmt::format("{}{:016x}", kMovePrefix, stable_hash(pod_uid));
}

Result<bool> HeldRoom::hold(const std::string& name, const std::string& away_from,
                            const std::function<Result<api::RoomForMove>()>& describe,
                            const std::stop_token& stop) {
  const std::string& ns = context_.options.ns;
  if (const auto placeholder = context_.cluster.pods->find(ns, name)) {
    if (placeholder->finished) NA_TRY(delete_placeholder(context_.kube, ns, *placeholder, stop));
    // Karpenter ignores a pod that is kept off a node by name, so this can only be seen afterwards.
    if (placeholder->node == away_from)
      return std::unexpected(Error{"its replacement would fit its own node", kube::kForbidden});
    return placeholder->running;
  }
  if (const std::optional<bool> held = NA_TRY(hold_by_buffer(name, describe, stop))) return *held;
  NA_TRY(ensure_placeholder_class(context_.kube, stop));
  NA_TRY(create_unless_there(context_.kube, kube::kPods.in(ns),
                             api::placeholder_pod(NA_TRY(describe())), stop));
  return false;
}

Result<std::optional<bool>> HeldRoom::hold_by_buffer(
    const std::string& name, const std::function<Result<api::RoomForMove>()>& describe,
    const std::stop_token& stop) {
  const std::string& ns = context_.options.ns;
  const auto give_up = [&]() -> Result<std::optional<bool>> {
    const std::scoped_lock lock(mutex_);
    no_buffers_until_ = uptime() + kTryBuffersAgainAfter;
    return std::nullopt;
  };
  std::unique_lock lock(mutex_);
  const bool is_new = !buffers_.contains(name);
  if (is_new && uptime() < no_buffers_until_) return std::nullopt;
  lock.unlock();
  if (is_new && !context_.kube.get(std::string(kCapacityBuffers.group_path), stop))
    return give_up();

  lock.lock();
  const Duration age = uptime() - buffers_.try_emplace(name, uptime()).first->second;
  lock.unlock();
  const auto buffer = context_.kube.get(kCapacityBuffers.named(ns, name), stop);
  if (!buffer && buffer.error().status == kube::kNotFound) {
    const api::RoomForMove room = NA_TRY(describe());
    if (create_unless_there(context_.kube, kPodTemplates.in(ns), api::buffer_template(room),
                            stop) &&
        create_unless_there(context_.kube, kCapacityBuffers.in(ns), api::capacity_buffer(room),
                            stop))
      return false;
  } else if (buffer) {
    // Cluster Autoscaler counts what is ready. Karpenter has a reason, which counts starting nodes
    // too.
    const json::View status = (*buffer)["status"];
    const std::string_view reason = api::condition_of(status, "Provisioning")["reason"].text();
    if (status["readyReplicas"].integer() > 0) return true;
    if (reason == "FitsExistingCapacity") return !NA_TRY(nodes_are_starting());
    // The CRD may be there with the feature off.
    if (reason == "RequiresNewCapacity" || status["readyReplicas"] ||
        age < std::max<Duration>(3 * context_.options.sample_interval, 3s))
      return false;
  }
  NA_TRY(delete_buffer(name, stop));
  return give_up();
}

Result<bool> HeldRoom::nodes_are_starting() {
  if (const std::scoped_lock lock(mutex_); uptime() < nodes_starting_until_) return true;
  // A claim that is older has failed, and the buffer is not on it.
  const Instant since = context_.clock() - context_.options.move_timeout;
  bool starting = false;
  const Result<> listed = kube::list_each(
      context_.kube, {.path = "/apis/karpenter.sh/v1/nodeclaims"}, [&](json::View claim) {
        starting = starting ||
                   (api::condition_of(claim["status"], "Initialized")["status"].text() != "True" &&
                    api::decode_time(claim["metadata"]["creationTimestamp"]) > since);
      });
  if (!listed && listed.error().status != kube::kNotFound) return std::unexpected(listed.error());
  const std::scoped_lock lock(mutex_);
  if (starting) nodes_starting_until_ = uptime() + context_.options.move_poll_interval();
  return starting;
}

Result<> HeldRoom::delete_buffer(const std::string& name, const std::stop_token& stop) {
  // The template last, since that is what a new leader lists.
  for (const kube::Kind& kind : {kCapacityBuffers, kPodTemplates}) {
    const auto deleted = context_.kube.send(
        {.method = "DELETE", .path = kind.named(context_.options.ns, name)}, stop);
    if (!deleted && deleted.error().status != kube::kNotFound)
      return std::unexpected(deleted.error());
  }
  const std::scoped_lock lock(mutex_);
  buffers_.erase(name);
  return {};
}

Result<> HeldRoom::release_buffers(const std::function<bool(const std::string&)>& is_needed,
                                   const std::stop_token& stop) {
  if (uptime() >= list_buffers_at_) {
    list_buffers_at_ = uptime() + context_.options.slow_interval();
    NA_TRY(kube::list_each(context_.kube,
                           {.path = kPodTemplates.in(context_.options.ns),
                            .parameters = {{"labelSelector", std::string(api::kMoveLabel)}}},
                           [&](json::View object) {
                             const std::scoped_lock lock(mutex_);
                             buffers_.try_emplace(object["metadata"]["name"].string(), uptime());
                           }));
  }
  std::unique_lock lock(mutex_);
  const std::map<std::string, Duration> known = buffers_;
  lock.unlock();
  for (const auto& [name, made_at] : known) {
    if (!is_needed(name)) NA_TRY(delete_buffer(name, stop));
  }
  return {};
}

void HeldRoom::release_unused(const std::stop_token& stop) {
  const Options& options = context_.options;
  if (options.max_concurrent_moves == 0 || options.dry_run) return;
  // Worked out only after the room has been seen, so that its move is in the cache too.
  std::optional<std::set<std::string>> in_use;
  const auto is_needed = [&](const std::string& name) {
    if (!in_use)
      in_use = rooms_in_use(context_.cluster, context_.clock() - 2 * options.move_timeout);
    return in_use->contains(name);
  };
  Result<> released = release_buffers(is_needed, stop);
  const std::vector<std::string> names =
      context_.cluster.pods->names_beginning(options.ns, kMovePrefix);
  in_use.reset();
  for (const std::string& name : names) {
    const auto pod = context_.cluster.pods->find(options.ns, name);
    if (!pod || pod->deleting || pod->priority_class != api::kPlaceholderClass || is_needed(name))
      continue;
    if (const auto deleted = delete_placeholder(context_.kube, options.ns, *pod, stop); !deleted)
      released = std::unexpected(deleted.error());
  }
  if (!released && !stop.stop_requested())
    log::warn("cannot release the room that was held for a move",
              {{"error", released.error().message}});
}

}  // namespace na::controllers
