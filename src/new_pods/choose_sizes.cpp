#include "new_pods/choose_sizes.h"

#include <algorithm>
#include <map>
#include <set>

#include "model/pod_level.h"
#include "new_pods/admission.h"
#include "new_pods/go_runtime.h"
#include "new_pods/safe_to_start.h"
#include "sizing/growth_limits.h"
#include "sizing/oom_kills.h"
#include "sizing/scope.h"

namespace na::new_pods {
namespace {

using model::Amount;
using model::Container;
using model::NewPodSize;
using model::NewPodSizes;
using model::Resource;
using model::Size;

/// Places with sizes of their own are few, so that a status stays small.
constexpr size_t kMostSizeGroups = 16;
constexpr double kStandsOutBy = 1.1;

/// What a running pod proposes for one resource of one container.
struct PodProposal {
  std::string size_group;
  sizing::Replacement replacement;

  Amount request() const { return replacement.paced.request; }
};

/// Which changes to one resource of one container the API server has refused, for any pod.
struct Refused {
  bool growth = false;
  bool cut = false;
};

/// What a pod like this one has beside these containers, before we have sized it.
std::optional<model::PodResources> resources_as_written(const model::Pod& like,
                                                        const std::vector<Container>& containers) {
  if (!like.resources) return std::nullopt;
  const model::PodResources free_to_change{like.resources->overhead, like.resources->pod_level};
  return model::PodResources{
      free_to_change.overhead,
      pod_level_for({.containers = like.containers, .resources = free_to_change}, containers)};
}

class NewPodSizer {
 public:
  NewPodSizer(const model::Target& target, const sizing::Plan& plan,
              const model::Settings& settings, const model::StoredState& stored, Watched watched,
              Instant now)
      : target_(target),
        plan_(plan),
        settings_(settings),
        stored_(stored),
        watched_(watched),
        now_(now) {
    // An injected container is not in the template, so a running pod has to show what it is like.
    new_pod_->containers = target.template_containers;
    for (const sizing::PodPlan& pod : plan) {
      for (const Container& container : pod.pod->containers) {
        if (find_container(new_pod_->containers, container.name) != nullptr) continue;
        Container& injected = new_pod_->containers.emplace_back(
            container.name, container.role, container.original.value_or(container.spec));
        for (const Resource resource : model::kResources) {
          if (const auto* baseline = find_baseline(stored.baselines, container.name, resource))
            injected.spec[resource] = baseline->size;
        }
        injected.runtime = container.runtime;
        injected.runtime.go = {};
        injected.zero_limit = container.zero_limit;
        injected.from_pod = container.from_pod;
      }
    }
    if (!target.pods.empty())
      new_pod_->resources = resources_as_written(*target.pods.front(), new_pod_->containers);
  }

  NewPods run() {
    for (const Container& container : new_pod_->containers) {
      for (const Resource resource : model::kResources) {
        if (!sizing::is_resized(container, first_, resource, settings_) ||
            container.zero_limit[resource])
          continue;
        if (sizing::scaled_on(target_, container.name, resource) == nullptr ||
            coexists(container, resource)) {
          choose(container, resource);
        } else if (resource == Resource::kMemory) {
          choose_limit_alone(container);
        }
      }
    }
    for (const auto& [size_group, replacements] : chosen_) shape(size_group);
    std::ranges::sort(result_.sizes, {}, [](const NewPodSize& size) {
      return std::tie(size.size_group, size.container, size.resource);
    });
    return std::move(result_);
  }

 private:
  using Key = std::pair<const Container*, Resource>;

  model::ResourcePolicy policy_of(const Container& container, Resource resource) const {
    return sizing::policy_for(container, first_, resource, settings_);
  }

  bool coexists(const Container& container, Resource resource) const {
    return std::ranges::any_of(plan_, [&](const sizing::PodPlan& pod) {
      const sizing::ResourcePlan* item = pod.find(container.name, resource);
      return item != nullptr && item->coexists && item->replacement;
    });
  }

  bool guaranteed() const { return requests_equal_limits(*new_pod_); }

  Amount oom_floor(const Container& container, Resource resource) const {
    const auto floor =
        std::ranges::find(stored_.oom_floors, container.name, &model::OomFloor::container);
    if (resource != Resource::kMemory || floor == stored_.oom_floors.end()) return 0;
    return std::min(sizing::faded(*floor, now_), policy_of(container, resource).max);
  }

  /// What new pods get so far.
  Size present_size(const Container& container, Resource resource,
                    std::string_view size_group) const {
    const NewPodSize* entry = find_size(stored_.new_pods, container.name, resource, size_group);
    return entry != nullptr ? entry->size : container.spec[resource];
  }

  /// What one pod was refused, no new pod is given. A rollout may still try what was refused only
  /// for being a resize.
  Refused refused_of(const Container& container, Resource resource) const {
    Refused refused;
    for (const sizing::PodPlan& pod : plan_) {
      const sizing::ResourcePlan* item = pod.find(container.name, resource);
      // What one node cannot give, another may.
      if (item != nullptr && item->refusal && item->refusal->reason != model::Reason::kInfeasible &&
          (item->refusal->about_size || watched_ == Watched::kNo))
        (item->refusal->grew ? refused.growth : refused.cut) = true;
    }
    return refused;
  }

  PodProposal proposal_of(const model::Pod& pod, const sizing::ResourcePlan& item,
                          const Container& written, Refused refused) const {
    PodProposal proposal{target_.size_group_of(pod), *item.replacement};
    sizing::Replacement& replacement = proposal.replacement;
    Amount& request = replacement.paced.request;
    // A pod that is created below both its template and its need would fit a full node, and no node
    // would be added for it. A daemon has no other node to go to.
    const Amount least =
        pod.daemon ? 0 : std::min(written.spec[item.resource].request, replacement.recommended);
    const auto cap_at = [&](Amount most) {
      request = std::min(request, std::max(most, least));
      replacement.recommended = std::min(replacement.recommended, std::max(most, least));
    };

    if (replacement.temporary) {
      const Size present = present_size(written, item.resource, proposal.size_group);
      request = std::min(request, std::max(replacement.recommended, present.request));
      replacement.least_limit =
          std::min(replacement.least_limit, std::max(replacement.clearance, present.limit));
    }
    // Part of the way to a `min` that its node cannot hold would only fill that node.
    const bool for_min = replacement.paced.reason == model::Reason::kNodeTooSmall;
    if (watched_ == Watched::kNo)
      cap_at(for_min ? std::min(replacement.fits, replacement.recommended) : replacement.fits);
    const Size granted = item.container->granted(item.resource);
    if (refused.cut) {
      request = std::max(request, granted.request);
      replacement.recommended = std::max(
          replacement.recommended, std::min(granted.request, written.spec[item.resource].request));
    }
    if (refused.growth) {
      cap_at(granted.request);
      replacement.clearance = std::min(replacement.clearance, granted.limit);
      replacement.least_limit = std::min(replacement.least_limit, granted.limit);
    }
    return proposal;
  }

  /// Largest first, and only the largest of each place.
  std::vector<PodProposal> proposals(const Container& container, Resource resource) const {
    const Refused refused = refused_of(container, resource);
    std::vector<PodProposal> all;
    all.reserve(plan_.size());
    for (const sizing::PodPlan& pod : plan_) {
      const sizing::ResourcePlan* item = pod.find(container.name, resource);
      if (item != nullptr && item->replacement)
        all.push_back(proposal_of(*pod.pod, *item, container, refused));
    }
    std::ranges::stable_sort(all, std::greater(), &PodProposal::request);
    std::set<std::string> heard;
    std::erase_if(all, [&](const PodProposal& proposal) {
      return !proposal.size_group.empty() && !heard.insert(proposal.size_group).second;
    });
    return all;
  }

  /// With no pod to propose a size, an entry goes once it is out of bounds, or seems to be what
  /// keeps a pod from starting.
  bool may_stand(const NewPodSize& entry, const Container& container) const {
    const model::ResourcePolicy policy = policy_of(container, entry.resource);
    const auto is_stranded = [&](const auto& pod) {
      return pod->sized_at_creation && !pod->running && !pod->finished && !pod->deleting &&
             now_ - pod->created_at > settings_.resize_timeout;
    };
    const bool grown = entry.size.request > container.spec[entry.resource].request;
    return entry.size.request >= policy.min && entry.size.request <= policy.max &&
           !(grown && std::ranges::any_of(target_.pods, is_stranded));
  }

  /// The request is an HPA's, but a limit that a kill has raised is passed on while it is needed.
  void choose_limit_alone(const Container& container) {
    const Size written = container.spec.memory;
    Amount limit = oom_floor(container, Resource::kMemory);
    for (const sizing::PodPlan& pod : plan_) {
      const sizing::ResourcePlan* item = pod.find(container.name, Resource::kMemory);
      if (item == nullptr) continue;
      const Amount clear = round_up(Resource::kMemory,
                                    static_cast<double>(item->decision.recommended.request) * 1.25);
      limit = std::max(limit, std::min(item->decision.next.limit, clear));
    }
    if (qos_of(*new_pod_) == model::Qos::kGuaranteed || written.limit == 0 ||
        limit <= written.limit || refused_of(container, Resource::kMemory).growth)
      return;
    chosen_[""][{&container, Resource::kMemory}] = {.paced = {written.request},
                                                    .recommended = written.request,
                                                    .clearance = limit,
                                                    .least_limit = limit};
  }

  /// A kill counts even if it left no pod with samples to show it.
  std::vector<PodProposal> proposals_or_kill(const Container& container, Resource resource) const {
    std::vector<PodProposal> all = proposals(container, resource);
    const Amount floor = oom_floor(container, resource);
    if (!all.empty() || floor <= container.spec[resource].request) return all;
    const Size present = present_size(container, resource, "");
    const Amount request = std::clamp(present.request, floor, policy_of(container, resource).max);
    const Amount limit = std::max(floor, present.limit);
    return {
        {"",
         {.paced = {request}, .recommended = request, .clearance = limit, .least_limit = limit}}};
  }

  void choose(const Container& container, Resource resource) {
    const std::vector<PodProposal> all = proposals_or_kill(container, resource);
    size_t size_groups = 0;
    for (const NewPodSize& before : stored_.new_pods) {
      if (before.container != container.name || before.resource != resource) continue;
      const bool absent = !before.size_group.empty() &&
                          !std::ranges::contains(all, before.size_group, &PodProposal::size_group);
      if ((!all.empty() && !absent) || !may_stand(before, container)) continue;
      result_.sizes.push_back(before);
      ++size_groups;
    }
    if (all.empty()) return;

    const Key key{&container, resource};
    auto general = all.begin();
    if (target_.has_size_groups()) {
      const double usual = static_cast<double>(all[all.size() / 2].request()) * kStandsOutBy;
      for (; size_groups < kMostSizeGroups && !general->size_group.empty() &&
             static_cast<double>(general->request()) > usual;
           ++general, ++size_groups) {
        chosen_[general->size_group][key] = general->replacement;
      }
    } else {
      // A pod that cannot grow later, or is replaced for lack of room, must be created large
      // enough.
      general = std::find_if(all.begin(), all.begin() + (std::ssize(all) - 1) / 2,
                             [](const PodProposal& proposal) {
                               return !proposal.replacement.resizable ||
                                      proposal.replacement.need != sizing::Replacement::Need::kNone;
                             });
    }
    sizing::Replacement& chosen = chosen_[""][key] =
        keep_size_of_unsampled_pods(general->replacement, container, resource);
    // A new pod may take over from any that has no entry of its own.
    for (auto other = target_.has_size_groups() ? general : all.begin();
         resource == Resource::kMemory && other != all.end(); ++other) {
      chosen.clearance = std::max(chosen.clearance, other->replacement.clearance);
      chosen.least_limit = std::max(chosen.least_limit, chosen.clearance);
      chosen.peak = std::max(chosen.peak, other->replacement.peak);
    }
  }

  /// A pod with no samples may be the busy one, so a rollout does not cut it.
  sizing::Replacement keep_size_of_unsampled_pods(sizing::Replacement replacement,
                                                  const Container& container,
                                                  Resource resource) const {
    if (replacement.resizable || target_.has_size_groups()) return replacement;
    const bool any_sized = std::ranges::any_of(
        plan_, [](const sizing::PodPlan& pod) { return pod.pod->sized_at_creation; });
    for (const sizing::PodPlan& pod : plan_) {
      const Container* own = find_container(pod.pod->containers, container.name);
      if (own == nullptr || pod.find(container.name, resource) != nullptr ||
          (any_sized && !pod.pod->sized_at_creation))
        continue;
      replacement.paced.request =
          std::max(replacement.paced.request, own->granted(resource).request);
    }
    return replacement;
  }

  /// The pods from before an edit must not hand their sizes on.
  bool newly_edited(const Container& container, Resource resource,
                    const sizing::Replacement& replacement) const {
    const model::Baseline* baseline = find_baseline(stored_.baselines, container.name, resource);
    if (baseline == nullptr || !baseline->edited_at) return false;
    const model::ResourcePolicy& policy = settings_.policies[resource];
    const model::ScaleDown& rule =
        replacement.resizable ? policy.scale_down : policy.scale_down_by_rollout;
    return now_ - *baseline->edited_at < std::max(rule.interval, rule.min_history);
  }

  bool newly_raised(const Container& container, Resource resource) const {
    const model::Baseline* baseline = find_baseline(stored_.baselines, container.name, resource);
    return baseline != nullptr && baseline->raised_at &&
           now_ - *baseline->raised_at < settings_.keep_manual_raise;
  }

  /// A heap that is a share of the limit grows with it, so a margin on its usage would raise the
  /// limit at every release. That rises only for a kill, for `min`, or once usage has passed it.
  Amount most_for_heap_share(const Container& container, Resource resource,
                             const sizing::Replacement& replacement,
                             std::string_view size_group) const {
    if (resource != Resource::kMemory || container.runtime.heap_percent == 0 ||
        container.spec.memory.limit == 0)
      return model::kLargestAmount;
    const Amount present =
        std::max(container.spec.memory.limit, present_size(container, resource, size_group).limit);
    if (replacement.peak > static_cast<double>(present)) return model::kLargestAmount;
    return std::max({present, oom_floor(container, resource), policy_of(container, resource).min});
  }

  Size size_for(Container container, Resource resource, const sizing::Replacement& replacement,
                std::string_view size_group) const {
    const Size written = container.spec[resource];
    const model::ResourcePolicy policy = policy_of(container, resource);
    const bool edited = newly_edited(container, resource, replacement);
    const bool raised = newly_raised(container, resource);
    Amount request = edited ? replacement.recommended : replacement.paced.request;
    if (edited || raised) request = std::max(request, std::min(written.request, policy.max));
    if (coexists(container, resource)) return {std::min(request, written.request), written.limit};

    Amount limit = written.limit;
    if (settings_.limits == model::LimitPolicy::kFollow && written.request > 0 &&
        request != written.request)
      limit =
          round_up(resource,
                   static_cast<double>(model::scale_down(written.limit, request, written.request)));
    limit = std::max(limit, edited ? replacement.clearance : replacement.least_limit);
    const Amount most = most_for_heap_share(container, resource, replacement, size_group);
    request = std::min(request, most);
    limit = std::min(limit, most);
    // Without a resize to follow, the new process gets a GOMEMLIMIT to suit its size.
    if (!replacement.resizable && !target_.template_is_from_pod) container.runtime.go = {};
    // Rounding up to whole cores must not take it past what its node could give it.
    if (resource == Resource::kCpu && watched_ == Watched::kNo &&
        has_whole_cores(container, guaranteed()) &&
        (std::max(request, limit) + 999) / 1000 * 1000 > replacement.fits &&
        request > written.request)
      return whole_cores_within({request, request}, container);
    return safe_to_start({request, limit}, container, resource, guaranteed(), policy,
                         settings_.limits);
  }

  void shape(const std::string& size_group) {
    std::map<Key, sizing::Replacement> replacements = chosen_.at(size_group);
    replacements.insert(chosen_.at("").begin(), chosen_.at("").end());
    sizing::PodPlan pod{new_pod_};
    pod.items.reserve(replacements.size());
    for (const auto& [key, replacement] : replacements) {
      pod.items.push_back({key.first,
                           key.second,
                           {.next = size_for(*key.first, key.second, replacement, size_group)}});
    }
    apply_constraints_at_creation(
        pod, target_.limit_ranges,
        sizing::growth_limits_at_creation(
            target_, *new_pod_, watched_ == Watched::kNo && !target_.kind.traits().one_per_node));

    for (const sizing::ResourcePlan& item : pod.items) {
      const auto own = chosen_.at(size_group).find({item.container, item.resource});
      if (own == chosen_.at(size_group).end()) continue;
      const Size size = item.decision.next;
      // The next template would be read from a pod with the new value, and so they would compound.
      const Amount go_value = target_.template_is_from_pod
                                  ? 0
                                  : go_value_for(*item.container, item.resource, size, own->second);
      result_.sizes.emplace_back(item.container->name, item.resource, size_group, size, go_value);
      if (!item.bound_by.empty())
        result_.bound = {item.decision.reason, item.bound_by, item.container->name, item.resource};
    }
  }

  const model::Target& target_;
  const sizing::Plan& plan_;
  const model::Settings& settings_;
  const model::StoredState& stored_;
  std::string_view first_ = target_.template_containers.front().name;
  Watched watched_;
  Instant now_;
  std::shared_ptr<model::Pod> new_pod_ = std::make_shared<model::Pod>();
  std::map<std::string, std::map<Key, sizing::Replacement>> chosen_;  ///< By place.
  NewPods result_;
};

}  // namespace

NewPods size_new_pods(const model::Target& target, const sizing::Plan& plan,
                      const model::Settings& settings, const model::StoredState& stored,
                      Watched watched, Instant now) {
  if (target.template_containers.empty())
    return {target.is_known_by_pods() ? stored.new_pods : NewPodSizes()};
  return NewPodSizer(target, plan, settings, stored, watched, now).run();
}

NewPodSizes as_running(const NewPodSizes& sizes, const model::Target& target,
                       const std::string& other_than_stamp) {
  NewPodSizes running;
  for (const NewPodSize& entry : sizes) {
    const Container* largest = nullptr;
    const auto request = [&](const Container* container) {
      return container->granted(entry.resource).request;
    };
    for (const auto& pod : target.pods) {
      if (!pod->running || pod->restart_stamp == other_than_stamp) continue;
      const Container* own = find_container(pod->containers, entry.container);
      if (own == nullptr ||
          find_size(sizes, entry.container, entry.resource, target.size_group_of(*pod)) != &entry)
        continue;
      if (largest == nullptr || request(own) > request(largest)) largest = own;
    }
    if (largest == nullptr || request(largest) == 0) continue;
    running.emplace_back(entry.container, entry.resource, entry.size_group,
                         largest->granted(entry.resource), largest->runtime.go[entry.resource]);
  }
  return running;
}

bool alike(const NewPodSizes& a, const NewPodSizes& b, double tolerance) {
  const auto close = [&](Amount x, Amount y) {
    return static_cast<double>(std::abs(x - y)) <= tolerance * static_cast<double>(std::min(x, y));
  };
  return std::ranges::equal(a, b, [&](const NewPodSize& x, const NewPodSize& y) {
    return std::tie(x.container, x.resource, x.size_group) ==
               std::tie(y.container, y.resource, y.size_group) &&
           close(x.size.request, y.size.request) && close(x.size.limit, y.size.limit) &&
           close(x.go_value, y.go_value);
  });
}

}  // namespace na::new_pods
