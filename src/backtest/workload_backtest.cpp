#include "backtest/workload_backtest.h"

#include <algorithm>
#include <cmath>

#include "sizing/boost.h"
#include "sizing/scope.h"
#include "sizing/within_rules.h"

namespace na::backtest {
namespace {

using history::Reading;
using model::Resource;

constexpr std::array kContenders{Recommender::kToday, Recommender::kOurs, Recommender::kVpa,
                                 Recommender::kKrr, Recommender::kTemplate};

auto readings_of(const history::Frame& frame, const std::string& container, Resource resource) {
  return frame.readings | std::views::filter([&container, resource](const Reading& reading) {
           return reading.container == container && !history::is_gap(reading.usage[resource]);
         });
}

const model::Container* live_container(const model::Target& live, const Reading& reading) {
  const auto pod = std::ranges::find(live.pods, reading.pod, &model::Pod::name);
  return pod == live.pods.end() ? nullptr : find_container((*pod)->containers, reading.container);
}

/// A cut below an init container, or within pod-level resources, saves nothing.
void add_pod_extra(const model::Pod& pod, Resource resource, Recommender rule,
                   std::vector<Review>& reviews) {
  std::vector<model::Container> containers = pod.containers;
  std::vector<std::pair<Outcome*, double>> shares;
  double all_shares = 0;
  model::Amount running = 0;
  for (model::Container& container : containers) {
    model::Amount& request = container.spec[resource].request;
    const auto review = std::ranges::find(reviews, container.name, &Review::container);
    if (review != reviews.end() && review->findings[resource]) {
      Outcome& outcome = *review->findings[resource]->rules[rule];
      all_shares += shares.emplace_back(&outcome, static_cast<double>(request) + 1).second;
      request = std::llround(outcome.mean_request);
    }
    if (container.role != model::Role::kInit) running += request;
  }
  const auto extra = static_cast<double>(pod_total(pod, containers, resource).request - running);
  for (const auto& [outcome, share] : shares) outcome->pod_extra = extra * share / all_shares;
}

WorkloadBacktest::Options with_annotations(WorkloadBacktest::Options options,
                                           const model::Target& target) {
  options.settings = target.annotations.applied_to(options.settings);
  return options;
}

}  // namespace

WorkloadBacktest::WorkloadBacktest(const model::Target& present,
                                   const std::vector<model::Container>& today, Options options)
    : options_(with_annotations(std::move(options), present)),
      simulated_(present, today, options_.settings, options_.forecasters, options_.support) {
  const auto pod = std::ranges::find_if(present.pods, &model::Pod::running);
  const std::vector<model::Container> written =
      sizing::as_written(present, pod != present.pods.end() ? (*pod)->containers : today);
  guaranteed_ = qos_of(written) == model::Qos::kGuaranteed;
  for (const model::Container& container : today) {
    if (container.role == model::Role::kInit) continue;
    const model::Container* before = find_container(written, container.name);
    const bool is_ours =
        container.original || container.resized_by_us != model::PerResource<bool>();
    model::Container own = is_ours && before != nullptr ? *before : container;
    own.runtime = sizing::runtime_of(present, own);
    for (const Resource resource : model::kResources) {
      Track& track = tracks_.emplace_back(
          Track{container.name,
                resource,
                container.spec[resource],
                own,
                {resource, options_.until},
                sizing::scaled_on(present, container.name, resource) != nullptr});
      track.requests.values.fill(own.spec[resource].request);
      track.requests[Recommender::kToday] = track.today.request;
      track.previous = track.requests;
      track.tallies.values.fill(Tally(resource));
      track.tallies[Recommender::kToday] = Tally(resource, false);
      track.tallies[Recommender::kTemplate] = Tally(resource, false);
      if (options_.chart_points > 0) track.chart.emplace(options_.step, options_.chart_points);
    }
  }
}

void WorkloadBacktest::observe(const history::Frame& frame, const model::Target* live) {
  if (!scored_from_) scored_from_ = frame.at + warm_up(options_.until - frame.at);
  for (Track& track : tracks_) note_band(track, frame);
  simulated_.advance(frame);
  for (Track& track : tracks_) {
    score(track, frame, live);
    teach_peers(track, frame);
  }
}

/// The chart will show the busiest replica, with what had been forecast for it.
void WorkloadBacktest::note_band(Track& track, const history::Frame& frame) const {
  if (!track.chart) return;
  auto readings = readings_of(frame, track.container, track.resource);
  const auto busiest = std::ranges::max_element(
      readings, {}, [&](const Reading& reading) { return reading.usage[track.resource]; });
  if (busiest != readings.end())
    track.band = band_of(simulated_.usage(), busiest->pod, track.container, track.resource);
}

void WorkloadBacktest::score(Track& track, const history::Frame& frame,
                             const model::Target* live) const {
  const auto window = effect_of(options_.settings.windows, frame.at);
  for (const Reading& reading : readings_of(frame, track.container, track.resource)) {
    const model::Container* ours = live != nullptr
                                       ? live_container(*live, reading)
                                       : simulated_.container(reading.pod, reading.container);
    if (ours == nullptr) continue;
    const double usage = reading.usage[track.resource];
    const model::Size size = ours->granted(track.resource);
    track.peak = std::max(track.peak, usage);
    if (!window || !window->ignores_usage) track.days.add(frame.at, history::encode(usage));
    track.requests[Recommender::kOurs] = size.request;
    track.previous[Recommender::kOurs] = std::exchange(
        track.ours.try_emplace(reading.pod, size.request).first->second, size.request);
    Chart::Point point{static_cast<float>(usage), track.band, static_cast<float>(size.limit)};
    for (const Recommender rule : kContenders) {
      if (rule != Recommender::kTemplate)
        point.requests[rule] = static_cast<float>(track.requests[rule]);
      if (frame.at < *scored_from_) continue;
      track.tallies[rule].add(frame.at, usage, track.requests[rule], track.previous[rule]);
    }
    if (track.chart) track.chart->add(frame.at, point);
  }
}

model::Amount WorkloadBacktest::allowed(const Track& track, model::Amount wanted) const {
  return sizing::within_qos_and_heap(
             std::max(wanted, kFloors[track.resource]),
             {track.written, track.resource, guaranteed_, options_.settings.limits, track.peak})
      .request;
}

void WorkloadBacktest::teach_peers(Track& track, const history::Frame& frame) const {
  track.previous = track.requests;
  if (track.scaled_on) return;
  for (const Reading& reading : readings_of(frame, track.container, track.resource)) {
    const double usage = reading.usage[track.resource];
    track.requests[Recommender::kVpa] = allowed(track, track.vpa.advance(frame.at, usage));
    track.requests[Recommender::kKrr] =
        allowed(track, track.krr.advance(frame.at, usage, reading.pod));
  }
}

WorkloadBacktest::Advice WorkloadBacktest::advise(const model::Target& present, Instant now) {
  engine::Engine& learned = simulated_.engine();
  learned.forget_events();
  Advice advice{learned.snapshot({present, options_.support, engine::Mode::kRecommendOnly},
                                 {Instant::min()}, now)};
  advice.decision = decide(advice.snapshot, now);
  return advice;
}

std::optional<Finding> WorkloadBacktest::finding_of(const Track& track,
                                                    const model::Target& present,
                                                    const sizing::Plan& plan) const {
  if (!track.tallies[Recommender::kOurs].score()) return std::nullopt;
  Finding finding{.mean_usage = track.tallies[Recommender::kOurs].mean_usage(),
                  .peak = track.peak,
                  .chart = track.chart};

  model::Settings settings = options_.settings;
  settings.container_name = "*";
  std::vector<std::pair<model::Amount, model::Amount>> recommended;  // Wanted, and applied.
  bool ours_to_size = !track.scaled_on;
  for (const sizing::PodPlan& pod : plan) {
    const sizing::ResourcePlan* item = pod.find(track.container, track.resource);
    if (item == nullptr) continue;
    recommended.emplace_back(
        item->decision.recommended.request,
        sizing::settled_request(present, *pod.pod, *item, settings, options_.support));
    ours_to_size = ours_to_size || item->coexists;
    const model::Reason reason = item->decision.reason;
    using enum model::Reason;
    if (!is_obstacle(reason) &&
        !std::ranges::contains(std::array{kHorizontalAutoscaler, kRuntimeHeap, kDatabaseMemory,
                                          kVpaStartupBoost, kShortRuns},
                               reason))
      continue;
    finding.hold = name_of(reason);
    finding.hold_explained = explain(reason);
  }
  std::ranges::sort(recommended);

  PerRecommender<model::Amount> now = track.requests;
  if (ours_to_size && !recommended.empty())
    now[Recommender::kOurs] = recommended[(recommended.size() - 1) / 2].first;
  if (!track.scaled_on) {
    now[Recommender::kVpa] = round_up(track.resource, static_cast<double>(track.vpa.target()));
    now[Recommender::kKrr] = track.krr.target();
    for (const Recommender peer : {Recommender::kVpa, Recommender::kKrr})
      now[peer] = std::max(now[peer], kFloors[track.resource]);
  }
  for (const Recommender rule : kContenders) {
    const Tally& tally = track.tallies[rule];
    finding.rules[rule] = {now[rule], tally.mean_request(), *tally.score()};
  }
  finding.rules[Recommender::kFixed] = finding.rules[Recommender::kTemplate];
  if (ours_to_size && !recommended.empty() && !finding.hold.empty())
    finding.rules[Recommender::kOurs]->held_at = recommended[(recommended.size() - 1) / 2].second;
  for (const Recommender peer : {Recommender::kVpa, Recommender::kKrr}) {
    if (!track.scaled_on) finding.rules[peer]->held_at = allowed(track, now[peer]);
  }
  return finding;
}

std::vector<Review> WorkloadBacktest::reviews(const model::Target& present,
                                              const sizing::Plan& plan) const {
  const std::vector<model::StartUpCpu> start_ups = simulated_.usage().start_ups(options_.until);
  std::vector<Review> reviews;
  for (const Track& track : tracks_) {
    const estimate::Estimator* estimator =
        simulated_.usage().estimator(track.container, track.resource);
    if (estimator == nullptr || !estimator->can_forecast()) continue;
    std::optional<Finding> finding = finding_of(track, present, plan);
    if (!finding) continue;
    if (reviews.empty() || reviews.back().container != track.container) {
      reviews.emplace_back(present.ns, format(model::WorkloadName{present.kind, present.name}),
                           track.container,
                           std::ranges::count_if(present.pods, &model::Pod::running));
      if (const model::StartUpCpu* start = sizing::find_start_up(start_ups, track.container))
        reviews.back().start_up = *start;
    }
    reviews.back().findings[track.resource] = std::move(finding);
  }
  const auto pod = std::ranges::find_if(present.pods, &model::Pod::running);
  if (pod == present.pods.end()) return reviews;
  for (const Resource resource : model::kResources) {
    for (const Recommender rule : kContenders) add_pod_extra(**pod, resource, rule, reviews);
  }
  return reviews;
}

void WorkloadBacktest::add_fixed_sizes(const model::Target& present,
                                       std::vector<Review>& reviews) const {
  for (const Track& track : tracks_) {
    const auto review = std::ranges::find(reviews, track.container, &Review::container);
    const std::optional<estimate::FixedNeed> need = track.days.fixed_need(options_.settings);
    if (!need || review == reviews.end() || !review->findings[track.resource]) continue;
    sizing::FixedSize fixed =
        sizing::fixed_size_of({present, track.written, track.resource, *need,
                               !review->oom_kills.empty(), options_.converts_hpas},
                              options_.settings);
    // Such a size does not come from these days, so it can be tested on them as it is.
    if (!fixed.risk || !fixed.changes())
      fixed.risk = track.days.risk_of(static_cast<double>(fixed.size.request));
    review->findings[track.resource]->set_fixed(fixed, track.resource);
  }
  const auto pod = std::ranges::find_if(present.pods, &model::Pod::running);
  if (pod == present.pods.end()) return;
  for (const Resource resource : model::kResources)
    add_pod_extra(**pod, resource, Recommender::kFixed, reviews);
}

}  // namespace na::backtest
