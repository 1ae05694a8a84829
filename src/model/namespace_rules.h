#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/pod.h"

namespace na::model {

/// What a LimitRange says of one resource.
struct Bounds {
  Amount min = 0;
  Amount max = kLargestAmount;
  Amount ratio_milli = 0;  ///< The most that limit over request may be, in thousandths.

  bool admits(Size size) const;
};

struct LimitRange {
  std::string name;
  Sizes defaults;
  PerResource<Bounds> container;
  PerResource<Bounds> pod;

  /// Whether admission would let a pod with these containers pass, as far as `resource` goes.
  bool admits(const std::vector<Container>& containers, Resource resource) const;
  /// The same for a pod that may have pod-level resources.
  bool admits(const Pod& owner, const std::vector<Container>& containers, Resource resource) const;
};

/// Fills in what admission will, when a pod is made from these containers.
void apply_defaults(std::span<const LimitRange> ranges, std::vector<Container>& containers);

/// What a namespace's pods add up to, as its quotas count them.
struct NamespaceUsage {
  struct Share {
    Sizes staying;  ///< Without pods that are being deleted.
    std::int64_t pods = 0;
  };

  std::map<std::string, Share> by_priority_class;

  /// A `sign` of -1 takes the pod out again.
  void add(const Pod& pod, std::int64_t sign = 1);
};

inline constexpr Size kUnbounded{kLargestAmount, kLargestAmount};

struct Quota {
  /// One term of a scope selector on priority classes.
  struct ClassScope {
    bool among = true;
    std::vector<std::string> classes;
  };

  std::string name;
  Sizes free{kUnbounded, kUnbounded};  ///< Hard less used; it may be negative.
  Sizes hard{kUnbounded, kUnbounded};
  bool counts_services = true;  ///< False if it is for pods with a deadline alone.
  std::vector<ClassScope> class_scopes;

  bool counts(const std::string& priority_class) const;
};

}  // namespace na::model
