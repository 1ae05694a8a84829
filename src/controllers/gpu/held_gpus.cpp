#include "controllers/gpu/held_gpus.h"

#include "api/core/scheduling.h"
#include "base/log.h"

namespace na::controllers {
namespace {

/// Gates are lifted on the same thread, and the rate limit is shared with resizes.
constexpr int kListsPerTick = 8;

}  // namespace

void HeldGpus::begin_tick(Instant now) {
  now_ = now;
  lists_left_ = kListsPerTick;
  std::erase_if(counts_,
                [&](const auto& entry) { return now - entry.second.taken_at >= keep_for_; });
}

std::optional<std::int64_t> HeldGpus::on(const std::string& node, const std::stop_token& stop) {
  if (const auto known = counts_.find(node); known != counts_.end()) return known->second.gpus;
  if (lists_left_ == 0) return std::nullopt;
  --lists_left_;
  std::int64_t gpus = 0;
  const auto listed = client_.list(
      {.path = kube::kPods.all(),
       .parameters = {{"fieldSelector",
                       "status.phase!=Succeeded,status.phase!=Failed,spec.nodeName=" + node},
                      {"labelSelector", fmt::format("!{}", api::kShapeLabel)},
                      {"resourceVersion", "0"}}},
      [&](json::View pod) { gpus += api::whole_gpus_of(pod); }, stop);
  if (!listed)
    log::debug("cannot list a node's pods", {{"node", node}, {"error", listed.error().message}});
  return (counts_[node] = {listed ? std::optional(gpus) : std::nullopt, now_}).gpus;
}

}  // namespace na::controllers
