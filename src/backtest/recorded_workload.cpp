#include "backtest/recorded_workload.h"

#include <algorithm>

#include "sizing/scope.h"

namespace na::backtest {
namespace {

using model::Container;

/// After this many steps without a sample the operator would call its data stale.
constexpr int kStaleSteps = 3;
/// A recording does not say when a pod was deleted, and a short gap is not that.
constexpr Duration kGoneAfter = 15min;

model::Settings for_every_container(model::Settings settings) {
  settings.container_name = "*";
  return settings;
}

/// Kubernetes cannot add requests to a running BestEffort pod, so the backtest assumes that it has
/// been restarted with the least that the settings allow.
std::vector<Container> resizable(std::vector<Container> containers,
                                 const model::Settings& settings) {
  const bool best_effort = qos_of(containers) == model::Qos::kBestEffort;
  for (Container& container : containers) {
    for (const model::Resource resource : model::kResources) {
      if (best_effort)
        container.spec[resource].request =
            std::max<model::Amount>(settings.policies[resource].min, 1);
    }
    // What has happened to a real pod has not happened to these.
    container = {.name = container.name,
                 .role = container.role,
                 .spec = container.spec,
                 .restarts_on_resize = container.restarts_on_resize,
                 .runtime = container.runtime,
                 .zero_limit = container.zero_limit};
  }
  return containers;
}

/// Sizing beside an HPA starts from the requests that pods had before us, which today's may not be.
std::vector<Container> first_containers(std::vector<Container> today, const model::Target& present,
                                        const model::Settings& settings) {
  const auto scaled_on = [&](const Container& container) {
    return sizing::scaled_on(present, container.name, model::Resource::kCpu) != nullptr;
  };
  for (Container& container : today | std::views::filter(scaled_on)) {
    container.spec.cpu =
        present.original_of(container, model::Resource::kCpu).value_or(container.spec.cpu);
  }
  today = resizable(std::move(today), settings);
  for (Container& container : today | std::views::filter(scaled_on))
    container.original = container.spec;
  return today;
}

/// Today's status says nothing of the past.
std::vector<model::Hpa> without_status(std::vector<model::Hpa> hpas) {
  for (model::Hpa& hpa : hpas) {
    hpa.proposal = hpa.current_replicas = 0;
    for (model::HpaMetric& metric : hpa.metrics) metric.current = 0;
  }
  return hpas;
}

simulator::Workload workload_like(const model::Target& present,
                                  const std::vector<Container>& containers,
                                  const model::Settings& settings) {
  simulator::Workload workload{
      .spec = {.kind = present.kind,
               .name = present.name,
               .template_containers = resizable(present.template_containers, settings),
               .hpas = without_status(present.hpas),
               .lineage = present.lineage,
               .update = present.update,
               .members = present.members,
               .template_is_from_pod = present.template_is_from_pod,
               .runs_to_completion = present.runs_to_completion},
      .recorded = true};
  for (const Container& container : containers) {
    if (find_container(present.template_containers, container.name) == nullptr)
      workload.injected.push_back(container);
  }
  return workload;
}

}  // namespace

std::vector<model::Container> typical_containers(const model::Target& target) {
  const auto first = std::ranges::find_if(target.pods, &model::Pod::running);
  if (first == target.pods.end())
    return target.runs_to_completion ? target.template_containers : std::vector<Container>();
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

RecordedWorkload::RecordedWorkload(const model::Target& present, std::vector<Container> containers,
                                   const model::Settings& settings,
                                   const forecast::Factory& forecasters,
                                   model::ResizeSupport support)
    : first_containers_(first_containers(std::move(containers), present, settings)),
      autoscaler_(simulation_.add(workload_like(present, first_containers_, settings),
                                  for_every_container(settings), forecasters)) {
  simulation_.cluster.limit_ranges = present.limit_ranges;
  simulation_.cluster.support = support;
}

void RecordedWorkload::advance(const history::Frame& frame) {
  // The next run is sized from those that ended in the gap before it.
  if (autoscaler_.workload.spec.runs_to_completion) remove_gone_pods(frame.at);
  if (frame.at > latest_at_ && usage().latest_at()) {
    // Growth that was due before a gap still happens; a cut does not.
    autoscaler_.health = {Instant::min(), frame.at - latest_at_ <= kStaleSteps * usage().step()};
    simulation_.reconcile(frame.at);
    simulation_.cluster.run_controllers(frame.at);
  }
  follow_recorded_pods(frame);
  latest_at_ = frame.at;
  simulation_.observe(autoscaler_, frame);
}

void RecordedWorkload::follow_recorded_pods(const history::Frame& frame) {
  simulator::Cluster& cluster = simulation_.cluster;
  simulator::Workload& workload = autoscaler_.workload;
  const bool first = workload.replicas.empty() && !workload.spec.runs_to_completion;
  for (const history::Reading& reading : frame.readings) {
    if (!seen_at_.insert_or_assign(reading.pod, frame.at).second) continue;
    model::Pod pod = cluster.new_pod(workload, reading.pod, "", frame.at);
    if (first) {
      pod.containers = first_containers_;
      pod.sized_at_creation = false;
    }
    cluster.start_pod(workload, reading.pod, std::move(pod));
  }
  remove_gone_pods(frame.at);
}

void RecordedWorkload::remove_gone_pods(Instant now) {
  std::erase_if(seen_at_, [&](const auto& entry) {
    const bool gone = now - entry.second > kGoneAfter;
    if (gone) simulation_.cluster.remove_replica(autoscaler_.workload, entry.first);
    return gone;
  });
}

const Container* RecordedWorkload::container(std::string_view pod, std::string_view name) const {
  const simulator::Replica* replica = autoscaler_.workload.find(pod);
  return replica == nullptr ? nullptr : find_container(replica->pod->containers, name);
}

}  // namespace na::backtest
