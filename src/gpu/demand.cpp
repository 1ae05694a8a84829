#include "gpu/demand.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include <fmt/format.h>

#include "base/text.h"
#include "gpu/packing.h"
#include "gpu/queues.h"

namespace na::gpu {
namespace {

using model::Amount;
using model::Pod;
using model::Preemptibility;

/// As KAI's scheduler counts: the card in whole hundreds of MiB, and the share in whole percent.
Amount usable(Amount card_mib) { return std::max<Amount>(card_mib - card_mib % 100, 1); }

Amount share_of(const model::GpuRequest& request, Amount card_mib) {
  if (request.share > 0) return request.share;
  const Amount percent = model::scale_up(request.memory_mib, 100, usable(card_mib));
  return std::min<Amount>(percent, 100) * (model::kWholeGpu / 100);
}

bool shares_gpus(const Pod* pod) { return pod->scheduling->gpu && *pod->scheduling->gpu; }
bool is_bound(const Pod* pod) { return pod->scheduling->bound; }
const model::GpuRequest& request_of(const Pod* pod) { return **pod->scheduling->gpu; }

/// The smallest card that holds the pod.
std::optional<Amount> card_for(const Pod* pod, const Pool& pool, Amount default_mib) {
  if (pool.cards_mib.empty()) return default_mib;
  const size_t first = pool.cards_too_small_for(request_of(pod).memory_mib);
  return first == pool.cards_mib.size() ? std::nullopt : std::optional(pool.cards_mib[first]);
}

model::PerResource<Amount> requests_of(const Pod* pod) {
  model::PerResource<Amount> requests;
  for (const model::Resource resource : model::kResources) {
    requests[resource] = pod_total(*pod, resource).request;
  }
  return requests;
}

/// What it takes of its queue. GPU memory counts only where the card is known.
model::QueueAmounts charge_of(const Pod* pod, Amount card_mib) {
  const bool known = shares_gpus(pod) && (card_mib > 0 || request_of(pod).share > 0);
  const auto [cpu, memory] = requests_of(pod);
  return {known ? share_of(request_of(pod), card_mib) * request_of(pod).devices : 0,
          std::min(cpu, model::kUnlimited), std::min(memory, model::kUnlimited)};
}

/// A pod that shares GPUs, and that a new node could hold.
struct Candidate {
  const Pod* pod = nullptr;
  const Pool* pool = nullptr;
  Amount card_mib = 0;
  const Pod* gang = nullptr;  ///< As in Wanted::gangs.
};
using Candidates = std::unordered_map<const Pod*, Candidate>;

Candidates candidates_of(const Scene& scene, std::span<const Job> jobs,
                         std::vector<Notice>& notices) {
  Candidates candidates;
  for (const Pod* pod : jobs | std::views::transform(&Job::members) | std::views::join) {
    const model::Scheduling& s = *pod->scheduling;
    if (s.bound || s.scheduler != scene.scheduler || !shares_gpus(pod) || !s.other_gates.empty())
      continue;
    const Pool* pool = scene.pool_of(*pod);
    if (pool == nullptr) continue;
    if (const auto card = card_for(pod, *pool, scene.default_card_mib)) {
      candidates[pod] = {pod, pool, *card};
    } else if (s.unschedulable) {
      notices.emplace_back(
          pod, "GpuTooSmall",
          fmt::format(
              "it asks for {} MiB, but the largest card on the nodes that it may use has {} MiB",
              request_of(pod).memory_mib, pool->cards_mib.back()));
    }
  }
  return candidates;
}

/// Plays the scheduler's next cycle as if nodes were no object, to find the pods that it would
/// place.
class Admission {
 public:
  Admission(const Scene& scene, std::span<const Job> jobs, std::vector<Notice>& notices)
      : candidates_(candidates_of(scene, jobs, notices)),
        queues_(scene.queues),
        has_queues_(!scene.queues.empty()),
        notices_(notices) {
    for (const Job& job : jobs) {
      if (!queues_.contains(job.queue)) continue;
      for (const Pod* pod : job.members | std::views::filter(is_bound)) {
        queues_.count_bound(job.queue, charge_of(pod, scene.card_on(pod->node)),
                            job.preemptibility != Preemptibility::kNonPreemptible);
      }
    }
  }

  bool uses_any_of(const Job& job, const std::set<std::string>& pools) const {
    return std::ranges::any_of(job.members, [&](const Pod* pod) {
      return candidates_.contains(pod) && pools.contains(candidates_.at(pod).pool->id);
    });
  }

  /// Like KAI, it gives up on a job at the first batch that its queue refuses.
  void consider(const Job& job) {
    if (std::ranges::none_of(job.members, std::bind_front(&Admission::waits, this))) return;
    // KAI stops updating its verdict once a member is bound, so it may be out of date.
    const bool verdict_stands = !is_bound(job.members.front()) || !queues_.contains(job.queue);
    if (job.group->refused_by_queue && verdict_stands) return;
    bool preemptible = job.preemptibility == Preemptibility::kPreemptible;
    for (podgroups::Batch& batch : podgroups::batches_of(
             *job.group, job.members, std::bind_front(&Admission::can_run, this))) {
      std::erase_if(batch, is_bound);
      if (!admit(job, batch, preemptible)) return;
      preemptible = job.preemptibility != Preemptibility::kNonPreemptible;
    }
  }

  const std::vector<Candidate>& admitted() const { return admitted_; }

 private:
  bool waits(const Pod* pod) const {
    return pod->scheduling->unschedulable && !pod->scheduling->has_our_gate &&
           candidates_.contains(pod);
  }

  bool can_run(const Pod* pod) const {
    const model::Scheduling& s = *pod->scheduling;
    return s.bound || candidates_.contains(pod) || (s.gpu && !*s.gpu && s.other_gates.empty());
  }

  bool admit(const Job& job, const podgroups::Batch& batch, bool preemptible) {
    model::QueueAmounts total{};
    podgroups::Batch waiting;
    for (const Pod* pod : batch) {
      const auto found = candidates_.find(pod);
      total =
          sum_of(total, charge_of(pod, found == candidates_.end() ? 0 : found->second.card_mib));
      if (waits(pod)) waiting.push_back(pod);
    }
    // Without any queue or group, the scheduler may be one that has no queues.
    const bool checked = has_queues_ || job.queue_from_group;
    if (const Result<> room = checked ? queues_.admit(job.queue, total, preemptible) : Result<>();
        !room) {
      if (!waiting.empty()) {
        notices_.emplace_back(waiting.front(), "HeldByQueue",
                              "no GPU is asked for it, as " + room.error().message);
      }
      return false;
    }
    for (const Pod* pod : waiting)
      admitted_.emplace_back(candidates_.at(pod)).gang = batch.size() > 1 ? batch.front() : nullptr;
    return true;
  }

  Candidates candidates_;
  QueueLedger queues_;
  bool has_queues_;
  std::vector<Notice>& notices_;
  std::vector<Candidate> admitted_;
};

/// For the pods of one pool.
std::vector<Wanted> packed(std::span<const Candidate> pods) {
  const Pool& pool = *pods.front().pool;
  const Amount card_mib = std::ranges::max(pods, {}, &Candidate::card_mib).card_mib;
  std::vector<Piece> pieces;
  for (const Candidate& one : pods) {
    const model::GpuRequest& request = request_of(one.pod);
    pieces.emplace_back(share_of(request, card_mib), request.devices, requests_of(one.pod));
  }
  std::vector<Wanted> all;
  // No second pod fits a node without room.
  const auto room = pool.one_per_node ? model::PerResource<Amount>{-1, -1} : pool.node;
  for (const Bin& bin : pack(pieces, room)) {
    const std::string shape = fingerprint(fmt::format("{} {} {} {}", pool.id, bin.gpus.size(),
                                                      bin.requests.cpu, bin.requests.memory));
    Wanted& wanted = all.emplace_back(shape, pool.id, std::ssize(bin.gpus), bin.requests);
    for (const size_t piece : bin.pieces) {
      wanted.pods.push_back(pods[piece].pod);
      if (pods[piece].gang != nullptr) wanted.gangs.push_back(pods[piece].gang);
    }
  }
  return all;
}

}  // namespace

size_t Pool::cards_too_small_for(Amount mib) const {
  return std::ranges::lower_bound(cards_mib, mib, {}, usable) - cards_mib.begin();
}

Demand demand_of(const Scene& scene) {
  Demand demand;
  for (const podgroups::PodPointer& pod : scene.pods) {
    const model::Scheduling* s = pod->scheduling.get();
    if (s != nullptr && s->live && !s->bound && s->scheduler == scene.scheduler && !s->gpu)
      demand.notices.emplace_back(pod.get(), "InvalidGpuRequest", s->gpu.error().message);
  }
  std::vector<Job> jobs = jobs_of(scene.pods, scene.group, scene.priority_classes);
  Admission admission(scene, jobs, demand.notices);
  std::ranges::stable_partition(
      jobs, [&](const Job& job) { return !admission.uses_any_of(job, scene.stuck_pools); });
  for (const Job& job : jobs) admission.consider(job);

  std::vector<std::vector<Candidate>> by_pool;
  std::map<std::string_view, size_t> places;
  for (const Candidate& one : admission.admitted()) {
    const auto [place, is_new] = places.try_emplace(one.pool->id, by_pool.size());
    (is_new ? by_pool.emplace_back() : by_pool[place->second]).push_back(one);
  }
  for (const std::vector<Candidate>& pods : by_pool) demand.by_pool.push_back(packed(pods));
  return demand;
}

std::string fingerprint(std::string_view text) { return fmt::format("{:016x}", stable_hash(text)); }

}  // namespace na::gpu
