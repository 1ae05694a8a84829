#include "controllers/autoscaler/recommendations.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace na::controllers {
namespace {

using Items = std::vector<const sizing::ResourcePlan*>;

std::optional<api::Recommendation> summarise(Items items, const engine::Sizer& sizer, Instant now) {
  if (items.empty()) return std::nullopt;
  const auto recommended = [](const sizing::ResourcePlan* item) {
    return item->decision.recommended.request;
  };
  std::ranges::sort(items, {}, recommended);
  const sizing::ResourcePlan& median = *items[(items.size() - 1) / 2];
  const sizing::SizeDecision& decision = median.decision;

  const auto shown = [&](model::Amount amount) { return format(median.resource, amount); };
  const bool held = decision.next.request != decision.recommended.request &&
                    decision.reason != model::Reason::kSmallChange &&
                    decision.reason != decision.recommended.reason;
  model::Amount shortfall = 0;
  for (const sizing::ResourcePlan* item : items) shortfall = std::max(shortfall, item->shortfall());
  const model::Settings& settings = sizer.settings();
  const bool promises = median.resource == model::Resource::kCpu && !settings.headroom_percent;
  const auto in_percent = [](double share) { return std::round(share * 1e4) / 100; };
  api::Recommendation summary{
      .request = shown(decision.recommended.request),
      .lowest = shown(recommended(items.front())),
      .highest = shown(recommended(items.back())),
      .rule = std::string(name_of(decision.recommended.reason)),
      .held_by = std::string(held ? name_of(decision.reason) : ""),
      .shortfall = shortfall > 0 ? shown(shortfall) : "",
      .promised_risk_percent = promises ? std::optional(settings.risk_percent) : std::nullopt,
      .need = shown(round_up(median.resource, median.need)),
      .need_rule = std::string(name_of(median.need_rule)),
      .current = shown(median.before().request),
      .next = shown(decision.next.request),
      .bound_by = median.bound_by};
  if (held && decision.paced.wait > 0s)
    summary.held_until = align_down(now + decision.paced.wait, 1min) + 1min;
  // An OOM kill makes a recommendation without a forecast.
  const estimate::Estimator* estimator = sizer.estimator(median.container->name, median.resource);
  if (estimator == nullptr || !estimator->forecast()) return summary;
  summary.forecast = shown(round_up(median.resource, *estimator->forecast()));
  summary.peak = shown(round_up(median.resource, estimator->observed_peak()));
  summary.model = estimator->forecaster().name();
  summary.calibrated = estimator->learned_margin(settings);
  summary.observed_risk_percent = estimator->observed_risk().transform(in_percent);
  return summary;
}

}  // namespace

std::vector<api::ContainerStatus> summarise(const sizing::Plan& plan, const engine::Sizer& sizer,
                                            Instant now) {
  std::vector<api::ContainerStatus> containers;
  std::map<std::string, model::PerResource<Items>> items;
  for (const sizing::PodPlan& pod_plan : plan) {
    for (const sizing::ResourcePlan& item : pod_plan.items) {
      if (!items.contains(item.container->name)) containers.emplace_back(item.container->name);
      items[item.container->name][item.resource].push_back(&item);
    }
  }
  for (api::ContainerStatus& container : containers) {
    container.cpu = summarise(items[container.name].cpu, sizer, now);
    container.memory = summarise(items[container.name].memory, sizer, now);
  }
  return containers;
}

std::optional<api::Totals> totals_of(const sizing::Plan& plan) {
  api::Totals totals;
  for (const sizing::PodPlan& pod : plan) {
    for (const model::Resource resource : model::kResources) {
      std::vector<model::Container> advised = pod.pod->containers;
      model::Amount of_others = 0;
      bool any = false;
      for (model::Container& container : advised) {
        const sizing::ResourcePlan* item = pod.find(container.name, resource);
        model::Amount& request = container.spec[resource].request;
        if (item != nullptr) request = item->decision.recommended.request;
        if (item == nullptr && container.role != model::Role::kInit) of_others += request;
        any = any || item != nullptr;
      }
      if (!any) continue;
      totals.requested[resource] += pod_total(*pod.pod, resource).request - of_others;
      totals.recommended[resource] += pod_total(*pod.pod, advised, resource).request - of_others;
    }
  }
  return totals == api::Totals() ? std::nullopt : std::optional(totals);
}

std::string one_line(const std::vector<api::ContainerStatus>& containers) {
  if (containers.empty()) return "";
  const api::ContainerStatus& first = containers.front();
  std::string line = first.cpu ? first.cpu->request : "";
  if (first.memory) line += (line.empty() ? "" : "/") + first.memory->request;
  if (containers.size() > 1) line += fmt::format(" (+{})", containers.size() - 1);
  return line;
}

}  // namespace na::controllers
