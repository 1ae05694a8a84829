#include "backtest/review.h"

#include "backtest/tuned_vpa.h"

namespace na::backtest {

using model::Resource;

const Outcome* Finding::without_us() const {
  const std::optional<Outcome>& outcome =
      rules[rules[Recommender::kTemplate] ? Recommender::kTemplate : Recommender::kToday];
  return outcome ? &*outcome : nullptr;
}

bool Finding::raises_risk(Resource resource) const {
  constexpr double kLeastShown = 0.0005;
  const Outcome* before = without_us();
  const std::optional<Outcome>& ours = rules[Recommender::kOurs];
  return before != nullptr && ours &&
         ours->score.risk(resource) >= before->score.risk(resource) + kLeastShown;
}

void Finding::set_fixed(const sizing::FixedSize& size, Resource resource) {
  fixed = size;
  const auto request = static_cast<double>(size.size.request);
  Score score{request / std::max(mean_usage, static_cast<double>(kFloors[resource]))};
  (resource == Resource::kCpu ? score.time_short : score.bad_days) = size.risk.value_or(0);
  rules[Recommender::kFixed] = {size.size.request, request, score};
}

bool is_under_sized(const Review& review, Resource resource, double risk) {
  const std::optional<Finding>& finding = review.findings[resource];
  if (!finding || finding->without_us() == nullptr) return false;
  const Outcome& today = *finding->without_us();
  if (today.request == 0) return true;
  if (resource == Resource::kCpu) return breaks_promise(today.score, risk);
  return finding->peak > static_cast<double>(today.request) || !review.oom_kills.empty();
}

std::optional<Recommender> better_than_ours(const Finding& finding, Resource resource) {
  const Score& ours = finding.rules[Recommender::kOurs]->score;
  std::optional<Recommender> winner;
  double least = ours.reserved;
  for (const Recommender rule : kRecommenders) {
    // Once we have resized a pod, its request of today is ours, and did not hold in the past.
    const Outcome* theirs = finding.rules[rule] ? &*finding.rules[rule] : nullptr;
    if (rule == Recommender::kToday) theirs = finding.without_us();
    if (theirs == nullptr || !beats(theirs->score, ours, resource) ||
        theirs->score.reserved > least)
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

void add_fixed_sizes(const history::Trace& trace, const model::Settings& settings,
                     model::PerResource<std::optional<Finding>>& findings) {
  for (const Resource resource : model::kResources) {
    if (!findings[resource]) continue;
    estimate::UsageByDay days(resource, trace.rows.back().at);
    for (const history::Trace::Row& row : trace.rows) {
      const auto window = effect_of(settings.windows, row.at);
      if (!history::is_gap(row.usage[resource]) && (!window || !window->ignores_usage))
        days.add(row.at, history::encode(row.usage[resource]));
    }
    const std::optional<estimate::FixedNeed> need = days.fixed_need(settings);
    if (!need) continue;
    sizing::FixedSize fixed = sizing::fixed_size_of({{}, {}, resource, *need}, settings);
    if (!fixed.risk) fixed.risk = days.risk_of(static_cast<double>(fixed.size.request));
    findings[resource]->set_fixed(fixed, resource);
  }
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
