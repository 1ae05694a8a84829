#include "horizontal/coexist.h"

#include <ranges>

namespace na::horizontal {

std::optional<std::string_view> why_load_is_partial(const model::Target& target) {
  if (target.hpas.size() > 1) return "more than one HPA scales it";
  const std::string& scaled = target.hpas.front().target;
  const auto is_scaled = [&](const model::WorkloadName& owner) { return format(owner) == scaled; };
  if (target.kind == model::kPod ||
      std::ranges::any_of(target.lineage | std::views::drop(1), is_scaled))
    return "targetRef names only some of the HPA's pods";
  const auto is_scaled_member = [&](const model::WorkloadName& member) {
    return fmt::format("{}/{}", member.kind.name(), member.name) == scaled;
  };
  if (std::ranges::any_of(target.members, is_scaled_member))
    return "targetRef does not name what the HPA scales";
  return std::nullopt;
}

std::expected<double, std::string_view> least_request(const model::Target& target,
                                                      const model::HpaMetric& metric,
                                                      const LoadOutlook& load,
                                                      model::Amount original) {
  // If the peak of 14 days came back unannounced, or after we had died, the HPA would add at most
  // this many times its minimum to the replicas that it would have had.
  constexpr double kMostExtraMinimums = 3;
  if (const auto why = why_load_is_partial(target)) return std::unexpected(*why);
  if (original == 0) return std::unexpected("a container has no CPU request, so its metric fails");
  ContainerLoad sum;
  bool known = false;
  for (const ContainerLoad& one : load.containers) {
    if (!metric.covers(one.container)) continue;
    sum = {"", sum.latest + one.latest, sum.cover + one.cover, sum.record + one.record};
    known = true;
  }
  if (!known) return std::unexpected("its total load has no forecast");

  const model::Hpa& hpa = target.hpas.front();
  const auto wanted = static_cast<double>(std::max<std::int64_t>(target.update.wanted, 1));
  // A custom owner may have other pods too, which are taken to be as busy as these.
  const double all_over_ours = std::ranges::contains(target.custom_owners, hpa.target)
                                   ? std::max(hpa.current_replicas / wanted, 1.0)
                                   : 1;
  // By the minimum, and never by the present count, or CPU would hold up replicas that another
  // metric had added.
  const double minimum = std::max(hpa.own_minimum(), 1);
  const double per_load = all_over_ours / (metric.utilisation * minimum);
  double least = sum.cover * per_load / (1 + hpa.up.tolerance);
  // The way back to the minimum starts only below the tolerance.
  if (wanted * all_over_ours > minimum) {
    if (hpa.down.tolerance >= 1) return static_cast<double>(original);
    least = std::max(least, sum.cover * per_load / (1 - hpa.down.tolerance));
  }
  const double for_record = sum.record * per_load;
  return std::max(least,
                  for_record / (for_record / static_cast<double>(original) + kMostExtraMinimums));
}

}  // namespace na::horizontal
