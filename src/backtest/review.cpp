#include "backtest/review.h"

#include "backtest/tuned_vpa.h"

namespace na::backtest {

using model::Resource;

bool is_under_sized(const Review& review, Resource resource, double risk) {
  const std::optional<Finding>& finding = review.findings[resource];
  if (!finding || !finding->rules[Recommender::kToday]) return false;
  const Outcome& today = *finding->rules[Recommender::kToday];
  if (today.request == 0) return true;
  if (resource == Resource::kCpu) return breaks_promise(today.score, risk);
  return finding->peak > static_cast<double>(today.request) || !review.oom_kills.empty();
}

std::optional<Recommender> better_than_ours(const Finding& finding, Resource resource) {
  const Score& ours = finding.rules[Recommender::kOurs]->score;
  std::optional<Recommender> winner;
  double least = ours.reserved;
  for (const Recommender rule : kRecommenders) {
    const std::optional<Outcome>& theirs = finding.rules[rule];
    if (!theirs || !beats(theirs->score, ours, resource) || theirs->score.reserved > least)
      continue;
    winner = rule;
    least = theirs->score.reserved;
  }
  return winner;
}

std::string_view lost_to(const Finding& finding, Resource resource, std::optional<double> promise) {
  if (!finding.rules[Recommender::kOurs]) return {};
  if (const auto winner = better_than_ours(finding, resource)) return name_of(*winner);
  const bool broken = resource == Resource::kCpu && promise && finding.hold.empty() &&
                      breaks_promise(finding.rules[Recommender::kOurs]->score, *promise);
  return broken ? "promise" : "";
}

model::PerResource<std::optional<Finding>> review_trace(const history::Trace& trace,
                                                        const Requests& ours, const Bands& bands,
                                                        Duration step, size_t chart_points) {
  const PerRecommender<Requests> made{
      {{{}, ours, replay_vpa(trace), replay_krr(trace), replay_tortoise(trace)}}};
  model::PerResource<std::optional<Finding>> findings;
  for (const Resource resource : model::kResources) {
    if (!score(trace, ours, resource, step)) continue;
    Finding& finding = findings[resource].emplace();
    for (const Recommender rule : kRecommendersOfFiles) {
      const Tally tally = tally_of(trace, made[rule], resource, step);
      finding.rules[rule] = {made[rule].back()[resource], tally.mean_request(), *tally.score()};
      finding.mean_usage = tally.mean_usage();
    }
    if (chart_points == 0) continue;
    finding.chart.emplace(trace.step(resource), chart_points);
    for (size_t i = 0; i < trace.rows.size(); ++i) {
      const double usage = trace.rows[i].usage[resource];
      finding.peak = std::fmax(finding.peak, usage);
      Chart::Point point{static_cast<float>(usage), bands[i][resource]};
      for (const Recommender rule : kRecommendersOfFiles)
        point.requests[rule] = static_cast<float>(made[rule][i][resource]);
      finding.chart->add(trace.rows[i].at, point);
    }
  }
  return findings;
}

void try_vpa_tunings(const history::Trace& trace, Duration step,
                     model::PerResource<std::optional<Finding>>& findings) {
  for (const VpaTuning tuning : vpa_tunings()) {
    const Requests requests = replay_vpa(trace, tuning);
    for (const Resource resource : model::kResources) {
      if (findings[resource])
        findings[resource]->vpa_trials.push_back(*score(trace, requests, resource, step));
    }
  }
}

}  // namespace na::backtest
