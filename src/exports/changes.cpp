#include "exports/changes.h"

#include <algorithm>

#include "base/text.h"
#include "sizing/scope.h"

namespace na::exports {
namespace {

using model::Resource;

/// A pod that cannot be created or scheduled would stall the rollout that the change starts.
std::string why_refused(const model::Target& target, const std::vector<SizeChange>& sizes,
                        Resource resource) {
  std::vector<model::Container> containers = target.template_containers;
  for (const SizeChange& change : sizes) {
    if (change.resource == resource && change.is_due())
      std::ranges::find(containers, change.container, &model::Container::name)->spec[resource] =
          change.fixed.size;
  }
  for (const model::LimitRange& range : target.limit_ranges) {
    if (!range.admits(containers, resource))
      return fmt::format("LimitRange {} would refuse the pod", range.name);
  }
  const model::Size before = total_of(target.template_containers, resource);
  const model::Size after = total_of(containers, resource);
  const model::Amount node = target.largest_node[resource];
  if (after.request > before.request && node > 0 && after.request > node)
    return "the pod would fit no node";
  const std::int64_t pods = std::max<std::int64_t>(target.update.wanted, 1) + target.update.surge;
  for (const model::Quota& quota : target.quotas) {
    for (const auto part : {&model::Size::request, &model::Size::limit}) {
      model::Amount growth = pods * after.*part;
      for (const auto& pod : target.pods)
        growth -= pod->finished ? 0 : total_of(pod->containers, resource).*part;
      if (after.*part > before.*part && growth > quota.free[resource].*part)
        return fmt::format("ResourceQuota {} has no room for a rollout at that size", quota.name);
    }
  }
  return "";
}

void add_hpa_changes(const model::Target& target, WorkloadChanges& changes) {
  const model::Hpa& hpa = target.hpas.front();
  changes.hpa = hpa.name;
  for (const model::HpaMetric& metric : hpa.metrics) {
    if (metric.resource != Resource::kCpu || metric.utilisation == 0) continue;
    const double scale_point = metric.scale_point(target.original_request(metric));
    changes.hpa_changes.emplace_back(metric, std::llround(scale_point));
    if (scale_point < 1) {
      changes.leave("its HPA cannot work without a request, and would begin to scale",
                    &SizeChange::needs_hpa_change);
    }
  }
}

}  // namespace

std::vector<std::pair<std::string, std::string>> SizeChange::values() const {
  std::vector<std::pair<std::string, std::string>> values;
  // A request that is not written follows its limit, so it is written whenever that changes.
  values.emplace_back("requests", format(resource, fixed.size.request));
  if (fixed.size.limit != fixed.written.limit)
    values.emplace_back("limits", format(resource, fixed.size.limit));
  return values;
}

bool SizeChange::agrees_with(std::string_view request, std::string_view limit) const {
  const auto is = [&](std::string_view text, model::Amount amount) {
    const auto quantity = Quantity::parse(text);
    return text.empty() || (quantity && amount_of(resource, *quantity) == amount);
  };
  return std::ranges::any_of(std::array{fixed.written, fixed.size}, [&](model::Size size) {
    return is(request, size.request) && is(limit, size.limit);
  });
}

bool WorkloadChanges::needs_hpa_change() const {
  return std::ranges::any_of(
      sizes, [](const SizeChange& size) { return size.is_due() && size.needs_hpa_change; });
}

void WorkloadChanges::leave(const std::string& reason,
                            const std::function<bool(const SizeChange&)>& which) {
  for (SizeChange& size : sizes) {
    if (size.is_due() && (!which || which(size))) size.left = reason;
  }
}

std::vector<std::string> WorkloadChanges::pod_spec_keys() const {
  if (name.kind == model::kCronJob) return {"spec", "jobTemplate", "spec", "template", "spec"};
  return {"spec", "template", "spec"};
}

WorkloadChanges changes_for(const model::Target& target, std::vector<SizeChange> sizes,
                            int least_days) {
  WorkloadChanges changes{target.ns, {target.kind, target.name}, std::move(sizes)};
  changes.containers = target.template_containers;
  if (target.kind == model::kSelector) changes.leave("its pods share no manifest");
  changes.leave("the container is injected, and is not in the template", [&](const auto& size) {
    return find_container(target.template_containers, size.container) == nullptr;
  });
  for (SizeChange& size : changes.sizes) {
    if (!size.is_due()) continue;
    size.sidecar =
        find_container(target.template_containers, size.container)->role != model::Role::kApp;
    size.needs_hpa_change = sizing::scaled_on(target, size.container, size.resource) != nullptr;
    const sizing::FixedSize& fixed = size.fixed;
    if (fixed.size.request < fixed.written.request && fixed.days < least_days) {
      size.left = fmt::format("it has {} of history, and a cut needs {}; see --min-days",
                              counted(fixed.days, "day"), least_days);
    }
  }
  if (changes.needs_hpa_change()) add_hpa_changes(target, changes);
  for (const Resource resource : model::kResources) {
    changes.leave(why_refused(target, changes.sizes, resource),
                  [&](const SizeChange& size) { return size.resource == resource; });
  }
  return changes;
}

}  // namespace na::exports
