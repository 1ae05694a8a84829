#include "sandbox/demo/live_report.h"

#include "cluster/target_finder.h"

namespace na::sandbox {
namespace {

history::Frame frame_of(const model::Target& target, const std::vector<PodUsage>& pods,
                        Instant now) {
  history::Frame frame{now};
  for (const PodUsage& pod : pods) {
    if (pod.ns != target.ns || !std::ranges::contains(target.pods, pod.name, &model::Pod::name))
      continue;
    for (const ContainerUsage& container : pod.containers)
      frame.readings.emplace_back(pod.name, container.name, container.usage);
  }
  return frame;
}

}  // namespace

Result<std::unique_ptr<LiveReport>> LiveReport::start(Sandbox& sandbox) {
  std::unique_ptr<LiveReport> live(new LiveReport(sandbox));
  live->cluster_.watch(sandbox.plane().client());
  live->server_ = NA_TRY(http::Server::start({}, std::bind_front(&LiveReport::answer, live.get())));
  return live;
}

void LiveReport::update() {
  const Instant now = wall_clock();
  const std::vector<PodUsage> usage = sandbox_.nodes().usage();
  cluster::TargetFinder finder(cluster_);
  report::Fleet fleet{
      .title = "The sandbox, live",
      .facts = {"Today is each template's request, and ours is what the pods have"},
      .notes = {"Usage is simulated. VPA and KRR are made for days of history, not minutes"},
      .live = true};
  for (const auto& autoscaler : cluster_.autoscalers->all()) {
    if (!autoscaler->spec || !autoscaler->spec->target) continue;
    const auto target = finder.find(autoscaler->ns, *autoscaler->spec->target);
    if (!target) continue;
    const backtest::WorkloadBacktest::Options options{.settings = *autoscaler->spec->settings,
                                                      .step = 1s,
                                                      .until = now + 40s,
                                                      .chart_points = report::kChartPoints};
    backtest::WorkloadBacktest& backtest =
        backtests_.try_emplace(target->key(), *target, target->template_containers, options)
            .first->second;
    backtest.observe(frame_of(*target, usage, now), &*target);
    fleet.reviews.append_range(
        backtest.reviews(*target, backtest.advise(*target, now).decision.resizes));
  }
  const std::scoped_lock lock(mutex_);
  if (!fleet.reviews.empty()) fleet_ = std::move(fleet);
}

http::Response LiveReport::answer(const http::Incoming& request) {
  const std::scoped_lock lock(mutex_);
  if (request.path == "/data.json")
    return {200, page_data(fleet_), {{"Content-Type", "application/json"}}};
  if (request.path != "/") return {404, "not found\n"};
  return {200, render_fleet(fleet_, report::Format::kHtml), {{"Content-Type", "text/html"}}};
}

}  // namespace na::sandbox
