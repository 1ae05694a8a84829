#include "new_pods/go_runtime.h"

#include <algorithm>

namespace na::new_pods {
namespace {

using model::Amount;
using model::Resource;

/// Threads are rounded up, and bytes down.
Amount scaled(Resource resource, Amount value, Amount by, Amount over) {
  const auto scale = resource == Resource::kCpu ? model::scale_up : model::scale_down;
  return std::max<Amount>(scale(value, by, over), 1);
}

Amount below_limit(Resource resource, Amount value, model::Size size) {
  const bool too_high = resource == Resource::kMemory && size.limit > 0 && value >= size.limit;
  return too_high ? model::scale_down(size.limit, 9, 10) : value;
}

}  // namespace

Amount go_value_for(const model::Container& original, Resource resource, model::Size size,
                    const sizing::Replacement& replacement) {
  const Amount written = original.runtime.go[resource];
  const Amount request = original.spec[resource].request;
  if (written == 0 || request == 0) return 0;
  // A pod that is resized in place keeps its start-up value through every size that it will have.
  const Amount peak = resource == Resource::kCpu ? replacement.lasting : 0;
  const Amount basis =
      replacement.resizable ? std::max({size.request, peak, request}) : size.request;
  Amount value = scaled(resource, written, basis, request);
  if (replacement.held_go_value > 0) {
    value = std::max(replacement.held_go_value, replacement.resizable ? written : 0);
  }
  return value == written && size == original.spec[resource] ? value
                                                             : below_limit(resource, value, size);
}

Amount go_value_for_less(const model::Container& original, Resource resource, Amount value,
                         model::Size meant, model::Size given) {
  if (value == 0 || given == meant) return value;
  const Amount written = original.runtime.go[resource];
  if (given == original.spec[resource]) return written;
  if (given.request < meant.request) {
    value =
        std::max(std::min(value, written), scaled(resource, value, given.request, meant.request));
  }
  return below_limit(resource, value, given);
}

}  // namespace na::new_pods
