#include "controllers/autoscaler/recommendations.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "controllers/autoscaler/memory_status.h"
#include "sizing/within_rules.h"

namespace na::controllers {
namespace {

using Items = std::vector<const sizing::ResourcePlan*>;

/// Without its first step where that only repeats the need, so that a status stays small.
std::vector<api::RuleStep> trace_of(const sizing::ResourcePlan& item) {
  std::vector<api::RuleStep> steps;
  const model::Size need{round_up(item.resource, item.need), item.before().limit};
  for (const auto& [rule, size, reason] : item.decision.trace) {
    if (rule == item.decision.trace.front().rule && size == need && reason == item.need_rule)
      continue;
    steps.emplace_back(std::string(rule), format(item.resource, size.request),
                       size.limit == item.before().limit ? "" : format(item.resource, size.limit),
                       std::string(name_of(reason)));
  }
  return steps;
}

double in_percent(double share) { return std::round(share * 1e4) / 100; }

bool was_oom_killed(const sizing::ResourcePlan* item) {
  const model::Reason rule = item->decision.recommended.reason;
  return item->container->oom_killed_at || rule == model::Reason::kOomKill ||
         rule == model::Reason::kOomAtMaximum;
}

std::optional<api::Recommendation> summarise(Items items, const engine::Snapshot& snapshot,
                                             const model::NewPodSizes& new_pods, Instant now) {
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
  const model::Settings& settings = *snapshot.settings;
  const bool promises =
      median.resource == model::Resource::kCpu && !settings.headroom_percent && !snapshot.runs;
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
      .bound_by = median.bound_by,
      .trace = trace_of(median)};
  if (const auto* size = find_size(new_pods, median.container->name, median.resource, ""))
    summary.new_pod_request = shown(size->size.request);
  if (held && decision.paced.wait > 0s)
    summary.held_until = align_down(now + decision.paced.wait, 1min) + 1min;
  // An OOM kill makes a recommendation without a forecast.
  const auto series = std::ranges::find_if(snapshot.series, [&](const auto& one) {
    return !snapshot.runs && one.container == median.container->name &&
           one.resource == median.resource;
  });
  if (median.resource == model::Resource::kMemory) {
    add_memory_figures(summary, median, items, series != snapshot.series.end() ? &*series : nullptr,
                       snapshot, now);
  }
  if (series == snapshot.series.end() || !series->forecast) return summary;
  summary.forecast = shown(round_up(median.resource, series->forecast->peak));
  summary.peak = shown(round_up(median.resource, series->observed_peak));
  summary.model = series->model;
  summary.calibrated = series->learned_margin;
  summary.observed_risk_percent = series->observed_risk.transform(in_percent);
  if (series->fixed) {
    summary.fixed = fixed_status(
        sizing::fixed_size_of({snapshot.cluster.target, *median.container, median.resource,
                               *series->fixed, std::ranges::any_of(items, was_oom_killed)},
                              settings),
        median.resource);
  }
  if (const auto& ramp = series->forecast->ramp) {
    summary.ramp_to = shown(round_up(median.resource, ramp->level));
    summary.ramp_at = ramp->at;
  }
  return summary;
}

void add_node_room(const sizing::PodPlan& pod, api::Totals& totals) {
  for (const sizing::ResourcePlan& item : pod.items) {
    const sizing::SizeDecision& decision = item.decision;
    if (decision.reason == model::Reason::kNodeFull)
      totals.blocked[item.resource] += item.shortfall();
    model::Amount& kept =
        item.resource == model::Resource::kCpu ? totals.cpu_kept : totals.memory_kept;
    if (decision.reason == model::Reason::kRoomKept)
      kept += decision.next.request - decision.recommended.request;
  }
}

/// `scratch` is a copy of the pod's containers.
void add_requests(const engine::Snapshot& snapshot, const sizing::PodPlan& pod,
                  model::Resource resource, std::vector<model::Container>& scratch,
                  api::Totals& totals) {
  const auto own = [&](const sizing::ResourcePlan& item) { return item.resource == resource; };
  if (std::ranges::none_of(pod.items, own)) return;
  model::Amount of_others = 0;
  for (const model::Container& container : pod.pod->containers) {
    if (container.role != model::Role::kInit && pod.find(container.name, resource) == nullptr)
      of_others += container.spec[resource].request;
  }
  const auto total_with = [&](const auto& request_of) {
    for (const sizing::ResourcePlan& item : pod.items | std::views::filter(own))
      scratch.at(item.container - pod.pod->containers.data()).spec[resource].request =
          request_of(item);
    return pod_total(*pod.pod, scratch, resource).request - of_others;
  };
  const model::Target& target = snapshot.cluster.target;
  totals.requested[resource] += pod_total(*pod.pod, resource).request - of_others;
  totals.recommended[resource] +=
      total_with([](const auto& item) { return item.decision.recommended.request; });
  totals.baseline[resource] += total_with([&](const auto& item) {
    return target.original_of(*item.container, resource).value_or(item.before()).request;
  });
  totals.applicable[resource] += total_with([&](const auto& item) {
    return sizing::settled_request(target, *pod.pod, item, *snapshot.settings,
                                   snapshot.cluster.support);
  });
}

std::string one_line(const std::vector<api::ContainerStatus>& containers,
                     std::string api::Recommendation::* figure) {
  if (containers.empty()) return "";
  const api::ContainerStatus& first = containers.front();
  std::string line = first.cpu ? *first.cpu.*figure : "";
  if (first.memory) line += (line.empty() ? "" : "/") + *first.memory.*figure;
  if (containers.size() > 1) line += fmt::format(" (+{})", containers.size() - 1);
  return line;
}

}  // namespace

api::FixedStatus fixed_status(const sizing::FixedSize& fixed, model::Resource resource) {
  return {format(resource, fixed.size.request),
          fixed.size.limit == fixed.written.limit ? "" : format(resource, fixed.size.limit),
          std::string(fixed.held_by ? name_of(*fixed.held_by) : ""),
          fixed.risk.transform(in_percent), fixed.days};
}

std::vector<api::ContainerStatus> recommendations_of(const engine::Snapshot& snapshot,
                                                     const engine::Decision& decision,
                                                     Instant now) {
  std::vector<api::ContainerStatus> containers;
  std::map<std::string, model::PerResource<Items>> items;
  // Until past runs say something, a run that is under way is all there is.
  const sizing::Plan& plans = decision.next_run.empty() || decision.next_run.front().items.empty()
                                  ? decision.resizes
                                  : decision.next_run;
  for (const sizing::PodPlan& pod_plan : plans) {
    for (const sizing::ResourcePlan& item : pod_plan.items) {
      const auto [of_container, is_new] = items.try_emplace(item.container->name);
      if (is_new) containers.emplace_back(item.container->name);
      Items& alike = of_container->second[item.resource];
      alike.reserve(plans.size());
      alike.push_back(&item);
    }
  }
  for (api::ContainerStatus& container : containers) {
    auto& [cpu, memory] = items[container.name];
    container.cpu = summarise(std::move(cpu), snapshot, decision.new_pods, now);
    container.memory = summarise(std::move(memory), snapshot, decision.new_pods, now);
  }
  return containers;
}

std::optional<api::Totals> totals_of(const engine::Snapshot& snapshot, const sizing::Plan& plan) {
  api::Totals totals;
  std::vector<model::Container> scratch;
  for (const sizing::PodPlan& pod : plan) {
    add_node_room(pod, totals);
    scratch = pod.pod->containers;
    for (const model::Resource resource : model::kResources)
      add_requests(snapshot, pod, resource, scratch, totals);
  }
  return totals == api::Totals() ? std::nullopt : std::optional(totals);
}

void add_printer_columns(api::Status& status) {
  status.recommendation = one_line(status.containers, &api::Recommendation::request);
  status.request = one_line(status.containers, &api::Recommendation::current);
  status.shortfall.clear();
  for (const model::Resource resource : model::kResources) {
    model::Amount most = 0;
    for (const auto& [name, cpu, memory] : status.containers) {
      const auto& own = resource == model::Resource::kCpu ? cpu : memory;
      if (!own || own->shortfall.empty()) continue;
      if (const auto lacks = Quantity::parse(own->shortfall))
        most = std::max(most, amount_of(resource, *lacks));
    }
    if (most > 0)
      status.shortfall += (status.shortfall.empty() ? "" : "/") + format(resource, most);
  }
}

}  // namespace na::controllers
