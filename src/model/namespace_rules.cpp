#include "model/namespace_rules.h"

#include <algorithm>

namespace na::model {

bool Bounds::admits(Size size) const {
  if (size.request < min) return false;
  if (max < kLargestAmount && (size.limit == 0 || size.limit > max || size.request > max)) {
    return false;
  }
  return ratio_milli == 0 ||
         (size.limit > 0 && size.limit <= scale_down(size.request, ratio_milli, 1000));
}

bool LimitRange::admits(const std::vector<Container>& containers, Resource resource) const {
  return admits(Pod(), containers, resource);
}

bool LimitRange::admits(const Pod& owner, const std::vector<Container>& containers,
                        Resource resource) const {
  const auto fits = [&](const Container& one) {
    return container[resource].admits(one.own(resource));
  };
  return std::ranges::all_of(containers, fits) &&
         pod[resource].admits(total_of(owner, containers, resource));
}

void apply_defaults(std::span<const LimitRange> ranges, std::vector<Container>& containers) {
  for (const LimitRange& range : ranges) {
    for (Container& container : containers) {
      for (const Resource resource : kResources) {
        if (container.zero_limit[resource]) continue;
        Size& size = container.spec[resource];
        const Size own = container.own(resource);
        const Size given = range.defaults[resource];
        if (own.request == 0 && given.request > 0) {
          size.request = given.request;
          container.from_pod[resource].request = false;
        }
        if (own.limit == 0 && given.limit > 0) {
          size.limit = given.limit;
          container.from_pod[resource].limit = false;
        }
      }
    }
  }
}

void NamespaceUsage::add(const Pod& pod, std::int64_t sign) {
  if (pod.finished || pod.deleting) return;
  Share& share = by_priority_class[pod.priority_class];
  for (const Resource resource : kResources) {
    const Size total = held_by(pod, resource);
    Size& sum = share.staying[resource];
    sum = {add_wrapping(sum.request, sign * total.request),
           add_wrapping(sum.limit, sign * total.limit)};
  }
  share.pods += sign;
  if (share.pods == 0) by_priority_class.erase(pod.priority_class);
}

bool Quota::counts(const std::string& priority_class) const {
  return counts_services && std::ranges::all_of(class_scopes, [&](const ClassScope& scope) {
           return std::ranges::contains(scope.classes, priority_class) == scope.among;
         });
}

}  // namespace na::model
