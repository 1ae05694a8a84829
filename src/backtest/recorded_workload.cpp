#include "backtest/rehearsal.h"

#include <algorithm>

namespace na::backtest {
namespace {

/// After this many steps without a sample the operator would call its data stale.
constexpr int kStaleSteps = 3;

model::Settings for_every_container(model::Settings settings) {
  settings.container_name = "*";
  return settings;
}

/// A rollout takes no time either.
void apply(const sizing::PodPlan& plan, model::Pod& pod, Instant now) {
  for (const sizing::ResourcePlan& item : plan.items) {
    model::Container& container = pod.containers.at(item.container - pod.containers.data());
    model::Size& size = container.spec[item.resource];
    size = item.decision.next;
    const auto& replacement = item.replacement;
    if (replacement && replacement->need != sizing::Replacement::Need::kNone &&
        replacement->paced.request != size.request) {
      size.request = replacement->paced.request;
      if (size.limit > 0) size.limit = std::max(size.limit, size.request);
      pod.sized_at_creation = true;
      pod.created_at = now;
    }
    container.in_force = container.spec;
  }
}

}  // namespace

std::vector<model::Container> typical_containers(const model::Target& target) {
  const auto first = std::ranges::find_if(target.pods, &model::Pod::running);
  if (first == target.pods.end()) return {};
  std::vector<model::Container> containers = (*first)->containers;
  for (model::Container& container : containers) {
    for (const model::Resource resource : model::kResources) {
      std::vector<model::Size> sizes;
      for (const auto& pod : target.pods) {
        const model::Container* own = find_container(pod->containers, container.name);
        if (pod->running && own != nullptr) sizes.push_back(own->spec[resource]);
      }
      std::ranges::sort(sizes, {}, &model::Size::request);
      container.spec[resource] = sizes.at((sizes.size() - 1) / 2);
    }
  }
  return containers;
}

Rehearsal::Rehearsal(model::Target surroundings, std::vector<model::Container> containers,
                     model::Settings settings, const forecast::Factory& forecasters,
                     model::ResizeSupport support)
    : target_(std::move(surroundings)),
      first_containers_(std::move(containers)),
      support_(support),
      sizer_(for_every_container(std::move(settings)), forecasters) {
  // A BestEffort pod cannot be resized, so this starts from its successor.
  const bool best_effort = qos_of(first_containers_) == model::Qos::kBestEffort;
  for (model::Container& container : first_containers_) {
    for (const model::Resource resource : model::kResources) {
      const model::Amount least = sizer_.settings().policies[resource].min;
      if (best_effort) container.spec[resource].request = std::max<model::Amount>(least, 1);
    }
    container.in_force = container.spec;
    container.started_at = container.oom_killed_at = std::nullopt;
  }
}

void Rehearsal::advance(const history::Frame& frame) {
  if (frame.at > latest_at_) resize(frame.at);
  sync_live_pods(frame);
  latest_at_ = frame.at;
  sizer_.observe(frame, &target_);
}

void Rehearsal::resize(Instant now) {
  const estimate::Estimator* known = sizer_.longest();
  if (known == nullptr) return;
  // Growth that was due before a gap still happens; a cut does not.
  const bool fresh = now - latest_at_ <= kStaleSteps * known->series().step();
  for (const sizing::PodPlan& plan : sizer_.plan(target_, {Instant::min(), fresh}, support_, now)) {
    sizer_.settle(plan, engine::ApplyResult::kApplied, now);
    apply(plan, *lives_.at(plan.pod->name).pod, now);
  }
}

/// A new pod starts as its siblings are, as the webhook would have it.
void Rehearsal::sync_live_pods(const history::Frame& frame) {
  bool changed = false;
  for (const history::Reading& reading : frame.readings) {
    Life& life = lives_[reading.pod];
    life.seen_at = frame.at;
    if (life.pod) continue;
    const bool first = target_.pods.empty();
    life.pod = std::make_shared<model::Pod>(
        model::Pod{.name = reading.pod,
                   .containers = first ? first_containers_ : typical_containers(target_),
                   .running = true,
                   .sized_at_creation = !first,
                   .created_at = frame.at});
    for (model::Container& container : life.pod->containers) container.in_force = container.spec;
    changed = true;
  }
  const auto gone = [&](const auto& entry) { return frame.at - entry.second.seen_at > 15min; };
  if (std::erase_if(lives_, gone) == 0 && !changed) return;
  target_.pods.clear();
  for (const auto& [name, life] : lives_) target_.pods.push_back(life.pod);
}

const model::Container* Rehearsal::container(std::string_view pod, std::string_view name) const {
  const auto found = lives_.find(pod);
  return found == lives_.end() ? nullptr : find_container(found->second.pod->containers, name);
}

}  // namespace na::backtest
