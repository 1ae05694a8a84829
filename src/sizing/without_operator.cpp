#include "sizing/without_operator.h"

#include <algorithm>

#include "sizing/boost.h"
#include "sizing/scope.h"
#include "sizing/within_rules.h"

namespace na::sizing {
namespace {

/// 250m and 1100Mi, not 243m and 1057Mi: a figure that noise does not move.
Amount round_for_manifest(Resource resource, double need) {
  const Amount granules = round_up(resource, need) / granule(resource);
  Amount step = 1;
  while (granules >= 100 * step) step *= 10;
  if (step > 1 && granules < 30 * step) step /= 2;
  return (granules + step - 1) / step * step * granule(resource);
}

bool can_convert_hpa(const model::Target& target, Resource resource) {
  return resource == Resource::kCpu && target.hpas.size() == 1 &&
         target.hpas.front().scaled_object.empty();
}

std::string_view explain_fixed(model::Reason held_by) {
  using enum model::Reason;
  switch (held_by) {
    case kHorizontalAutoscaler:
      return "an HPA scales on a share of this request, so changing it alone would change when "
             "replicas are added; `export` can change a CPU request and its HPA together";
    case kGuaranteedQos:
      return "the pod is Guaranteed, so its request is its limit; a fixed size never lowers a CPU "
             "limit, and a memory limit only with limits Follow";
    case kLimitNearUsage: return "its limit is its request, and stays a quarter above the peak";
    case kNearLimit: return "it needs more than its limit allows, so raise the limit";
    case kOomKill: return "it was OOM-killed, so it gets no less than any of its pods has now";
    case kStartUpBoost: return "its starts have been slow with less";
    case kPodLevelResources: return "the pod has resources of its own, which are not exported";
    default: return explain(held_by);
  }
}

/// Applies one rule after another to a size.
class FixedSizer {
 public:
  FixedSizer(const FixedSizeInput& in, const model::Settings& settings)
      : in_(in), settings_(settings), resource_(in.resource), written_(in.container) {
    const model::Container* own = find_container(in.target.template_containers, in.container.name);
    if (own != nullptr) written_ = *own;
    if (own == nullptr && in.container.original) written_.spec = *in.container.original;
    written_.runtime = runtime_of(in.target, written_);
    guaranteed_ = qos_of(own != nullptr ? in.target.template_containers : std::vector{written_}) ==
                  model::Qos::kGuaranteed;
    fixed_ = {.written = written_.spec[resource_], .days = in.need.days};
    fixed_.size = fixed_.written;
  }

  FixedSize run() {
    fixed_.held_by = why_unchanged();
    if (!fixed_.held_by) {
      follow_usage();
      keep_within_bounds();
      choose_limit();
      cover_kills();
      fit_limit_ranges();
    }
    if (static_cast<float>(fixed_.size.request) >= in_.need.need) fixed_.risk = in_.need.risk;
    return fixed_;
  }

 private:
  std::optional<Reason> why_unchanged() const {
    if (!in_.target.annotations.error.empty()) return Reason::kInvalidAnnotation;
    if (const auto own = settings_.overrides.find(written_.name);
        own != settings_.overrides.end() && own->second[resource_].enabled == false)
      return Reason::kRecommendOnly;
    if (scaled_on(in_.target, written_.name, resource_) != nullptr &&
        !(in_.converts_hpa && can_convert_hpa(in_.target, resource_)))
      return Reason::kHorizontalAutoscaler;
    if (written_.zero_limit[resource_]) return Reason::kZeroLimit;
    if (resource_ == Resource::kMemory && !settings_.memory_is_listed && in_.target.is_database())
      return Reason::kDatabaseMemory;
    if (in_.target.template_has_pod_level ||
        (!in_.target.pods.empty() && in_.target.pods.front()->has_pod_level()))
      return Reason::kPodLevelResources;
    return std::nullopt;
  }

  void set(Amount request, Reason reason) {
    if (std::exchange(fixed_.size.request, request) != request) fixed_.held_by = reason;
  }

  /// A cut of under a tenth is not worth a rollout.
  void follow_usage() {
    const auto before = static_cast<double>(fixed_.written.request);
    const Amount rounded = round_for_manifest(resource_, in_.need.need);
    if (before < in_.need.need || static_cast<double>(rounded) < 0.9 * before)
      fixed_.size.request = rounded;
  }

  void keep_within_bounds() {
    const model::ResourcePolicy policy = policy_for(written_, written_.name, resource_, settings_);
    const Amount& request = fixed_.size.request;
    set(std::max<Amount>({request, policy.min, 1}), Reason::kMinimum);
    const model::StartUpCpu* start = find_start_up(in_.target.start_ups, written_.name);
    if (resource_ == Resource::kCpu && start != nullptr)
      set(std::max(request, std::min(start->request, fixed_.written.request)),
          Reason::kStartUpBoost);
    set(std::min(request, policy.max), Reason::kMaximum);
    // Nothing would give a slow start its CPU limit back.
    const auto limits = resource_ == Resource::kCpu ? model::LimitPolicy::kKeep : settings_.limits;
    const Proposal allowed =
        within_qos_and_heap(request, {written_, resource_, guaranteed_, limits, in_.need.peak});
    set(allowed.request, allowed.reason);
  }

  /// Heaps and caches grow to fill a limit, so one that rose whenever usage came near it would rise
  /// at every export. It rises only if pods have used more, as they can after a resize.
  void choose_limit() {
    Size& size = fixed_.size;
    if (size.limit == 0) return;
    if (size.request > size.limit && in_.need.peak <= 1.01 * static_cast<double>(size.limit) &&
        fixed_.held_by != Reason::kMinimum)
      set(size.limit, Reason::kNearLimit);
    const bool passed = in_.need.peak > 1.01 * static_cast<double>(size.limit);
    const Amount clear = round_for_manifest(resource_, in_.need.peak * estimate::kLimitClearance);
    size.limit = std::max({size.limit, size.request, passed ? clear : 0});
    if (!guaranteed_) return;
    if (passed && fixed_.held_by != Reason::kMaximum) set(size.limit, Reason::kGuaranteedQos);
    size.limit = size.request;
  }

  /// Samples do not show how much a killed container wanted, but a rescue may have found out.
  void cover_kills() {
    if (resource_ != Resource::kMemory || !in_.oom_killed) return;
    Size& size = fixed_.size;
    const auto cover = [&](Size other) {
      size.request = std::max(size.request, other.request);
      if (size.limit > 0) size.limit = std::max({size.limit, other.limit, size.request});
    };
    cover(fixed_.written);
    for (const auto& pod : in_.target.pods) {
      if (const model::Container* own = find_container(pod->containers, written_.name))
        cover(own->spec.memory);
    }
    if (guaranteed_) size.request = size.limit;
    fixed_.held_by = Reason::kOomKill;
  }

  void fit_limit_ranges() {
    Size& size = fixed_.size;
    for (const model::LimitRange& range : in_.target.limit_ranges) {
      const model::Bounds& bounds = range.container[resource_];
      const Amount for_ratio =
          bounds.ratio_milli > 0 ? model::scale_up(size.limit, 1000, bounds.ratio_milli) : 0;
      const Amount least =
          round_up(resource_, static_cast<double>(std::max(bounds.min, for_ratio)));
      set(std::max(size.request, least), Reason::kLimitRange);
      if (guaranteed_) size.limit = size.request;
    }
    for (const model::LimitRange& range : in_.target.limit_ranges) {
      if (range.container[resource_].admits(size)) continue;
      size = fixed_.written;
      fixed_.held_by = Reason::kLimitRange;
    }
  }

  const FixedSizeInput& in_;
  const model::Settings& settings_;
  Resource resource_;
  model::Container written_;
  bool guaranteed_ = false;
  FixedSize fixed_;
};

}  // namespace

FixedSize fixed_size_of(const FixedSizeInput& in, const model::Settings& settings) {
  return FixedSizer(in, settings).run();
}

std::string FixedSize::note() const {
  if (held_by) return std::string(explain_fixed(*held_by));
  return days < 7 ? "it comes from under a week, so it may miss a weekly peak" : "";
}

}  // namespace na::sizing
