#include "controllers/actuation/pod_resize.h"

#include <algorithm>

#include "api/core/objects.h"
#include "api/core/patches.h"
#include "base/log.h"
#include "model/pod_level.h"
#include "sizing/refusals.h"

namespace na::controllers {
namespace {

using model::Reason;
using sizing::ResourcePlan;

constexpr int kUnprocessable = 422;
/// The rule that will hold these sizes from the next pass on.
constexpr std::string_view kRefusalRule = "APIRefusal";

/// From Kubernetes 1.36, admission refuses what the kubelet used to find Infeasible.
bool blames_the_node(const std::string& cause) {
  return cause == "NodeCapacity" || cause == "UnsupportedPlatform";
}

/// The server may add a pod-level request by default, so one that was not set is not compared.
bool has_sizes(const model::Pod& stored, const std::vector<model::Container>& containers,
               const model::Sizes& pod_level) {
  const auto own = [](const model::Container& one) { return one.own(); };
  return std::ranges::equal(stored.containers, containers, {}, own, own) &&
         std::ranges::all_of(model::kResources, [&](model::Resource resource) {
           return pod_level[resource] == model::Size() ||
                  (stored.resources &&
                   stored.resources->pod_level[resource] == pod_level[resource]);
         });
}

}  // namespace

Result<> PodResize::run() {
  if (const Result<> recorded = record_originals(); !recorded) {
    if (kube::is_race(recorded.error())) return recorded;
    for (ResourcePlan& item : plan_.items) {
      if (item.boosted_from && item.grows()) {
        refuse(item,
               "a boost could not be taken back, as it cannot be recorded (see the chart's "
               "annotatePods): " +
                   recorded.error().message,
               false);
      } else if (item.changes() && !item.grows() && item.decision.reason != Reason::kStartedUp) {
        refuse(item,
               "nothing is cut, as its size cannot be recorded for undo (see the chart's "
               "annotatePods): " +
                   recorded.error().message,
               false);
      }
    }
  }
  for (const bool last_try : {false, true}) {
    if (!plan_.changes()) break;
    const Result<> patched = patch(plan_, false);
    if (patched || !kube::is_refusal(patched.error())) return patched;
    context_.telemetry.count_resize("refused");
    log::warn("cannot resize a pod", {{"pod", pod_.name}, {"error", patched.error().message}});
    if (!last_try) NA_TRY(drop_refused_changes(patched.error()));
    for (ResourcePlan& item : plan_.items) {
      if (last_try && item.changes()) refuse(item, patched.error().message, true);
    }
  }
  return {};
}

/// The API server drops annotations from a resize, so this is a write of its own. Most pods need
/// none: they are as their template says, or the webhook has recorded them.
Result<> PodResize::record_originals() {
  // The template of other targets is their newest pod's, and may say nothing of this one later.
  const model::KindTraits& kind = target_.kind.traits();
  // How a pod-level request moves depends on what the containers came with.
  const bool has_template =
      (kind.has_template || !kind.pods_through.empty()) && !pod_.has_pod_level();
  bool needed = false;
  for (const ResourcePlan& item : plan_.items) {
    model::Container& container = pod_.containers.at(item.container - plan_.pod->containers.data());
    if (item.resource == model::Resource::kCpu && item.boost_record() != container.boosted_from) {
      container.boosted_from = item.boost_record();
      needed = true;
    }
    const model::Container* written = find_container(target_.template_containers, container.name);
    if (!item.changes() || container.original || container.resized_by_us.cpu ||
        container.resized_by_us.memory ||
        (has_template && written != nullptr && written->spec == container.spec))
      continue;
    container.original = container.spec;
    needed = true;
  }
  if (!needed) return {};
  const json::Document stored =
      NA_TRY(context_.kube.send({.method = "PATCH",
                                 .path = kube::kPods.named(target_.ns, pod_.name),
                                 .body = api::originals_patch(pod_),
                                 .content_type = kube::kMergePatch},
                                stop_));
  pod_.version = stored["metadata"]["resourceVersion"].text();
  return {};
}

Result<> PodResize::patch(const sizing::PodPlan& plan, bool dry_run) {
  const std::vector<model::Container> wanted = plan.result();
  kube::Call call{
      .method = "PATCH",
      .path = kube::kPods.named(target_.ns, pod_.name) + (support_.subresource ? "/resize" : ""),
      .body = api::resize_patch(pod_, wanted),
      .content_type = kube::kStrategicPatch};
  if (dry_run) call.parameters["dryRun"] = "All";
  call.causes = &causes_;
  const model::Pod stored = api::decode_pod(NA_TRY(context_.kube.send(call, stop_)).root());
  if (!has_sizes(stored, wanted, pod_level_for(pod_, wanted))) {
    causes_.clear();
    return std::unexpected(
        Error{"the API server stored other sizes than those asked for", kUnprocessable});
  }
  if (!dry_run) pod_.version = stored.version;
  return {};
}

/// A refusal does not say which change it minds, so they are added to a dry run one by one, the
/// most urgent first.
Result<> PodResize::drop_refused_changes(const Error& refusal) {
  sizing::PodPlan dry_run_plan = plan_;
  std::vector<std::pair<size_t, size_t>> order;
  for (size_t i = 0; i < dry_run_plan.items.size(); ++i) {
    if (dry_run_plan.items[i].changes())
      order.emplace_back(rank_of(nodes::priority_of(dry_run_plan.items[i])), i);
    dry_run_plan.items[i].hold(Reason::kRefused);
  }
  std::ranges::sort(order);

  std::string message = refusal.message;
  const auto accepted = [&]() -> Result<bool> {
    const Result<> tried = patch(dry_run_plan, true);
    if (!tried && !kube::is_refusal(tried.error())) return std::unexpected(tried.error());
    if (!tried) message = tried.error().message;
    return tried.has_value();
  };
  const bool about_size = NA_TRY(accepted());
  for (const auto& [rank, i] : order) {
    ResourcePlan& item = plan_.items[i];
    ResourcePlan& tried = dry_run_plan.items[i];
    tried.decision.next = item.decision.next;
    if (about_size && NA_TRY(accepted())) continue;
    const model::Amount limit = std::min(item.decision.needed_limit, item.decision.next.limit);
    const bool with_request = item.decision.next.request != item.before().request;
    sizing::Refusal refusal_of_item = refusal_of(item, message, about_size);
    item.hold(refusal_of_item.reason);
    // A rescue's limit may pass without its request.
    if (about_size && with_request) {
      tried.decision.next = {item.before().request, std::max(limit, item.before().limit)};
      refusal_of_item.of_limit = tried.changes() && !NA_TRY(accepted());
      if (!refusal_of_item.of_limit) item.decision.next = tried.decision.next;
    }
    item.refusal = std::make_shared<const sizing::Refusal>(std::move(refusal_of_item));
    item.decision.trace_step(kRefusalRule);
    tried.decision.next = item.decision.next;
  }
  return {};
}

void PodResize::refuse(ResourcePlan& item, const std::string& message, bool about_size) const {
  item.refusal = std::make_shared<const sizing::Refusal>(refusal_of(item, message, about_size));
  item.hold(item.refusal->reason);
  item.decision.trace_step(kRefusalRule);
}

sizing::Refusal PodResize::refusal_of(const ResourcePlan& item, const std::string& message,
                                      bool about_size) const {
  return std::ranges::any_of(causes_, blames_the_node)
             ? sizing::infeasible_on_node(item, message, now_)
             : sizing::refusal_of(item, message, about_size, now_);
}

}  // namespace na::controllers
