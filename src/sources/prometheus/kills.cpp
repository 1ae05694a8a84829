#include "sources/prometheus/kills.h"

#include <algorithm>
#include <ranges>

#include "sources/prometheus/owners.h"
#include "sources/prometheus/scrapes.h"
#include "sources/prometheus/state_metrics.h"

namespace na::sources {
namespace {

constexpr const char* kOomKilled = "OOMKilled";
constexpr Duration kShortestStep = 5min;
constexpr size_t kPodsPerQuery = 16;

/// What kube-state-metrics said of a container during one step.
struct Status {
  std::optional<double> restarts;
  std::set<std::string> reasons;
};
using Timeline = std::map<Instant, Status>;

bool is_of_another_cluster(const Stream& stream, const std::map<std::string, std::string>& own) {
  return std::ranges::any_of(own, [&](const auto& matcher) {
    return stream.labels.contains(matcher.first) && stream.label(matcher.first) != matcher.second;
  });
}

void add_points(const Stream& stream, Timeline& timeline) {
  const std::string reason = stream.label("reason");
  for (const auto& [at, value] : stream.points) {
    if (reason.empty() && value >= 0)
      timeline[at].restarts = std::max(timeline[at].restarts.value_or(0), value);
    if (!reason.empty() && value > 0) timeline[at].reasons.insert(reason);
  }
}

/// Follows one container's status from step to step.
class RestartFollower {
 public:
  struct Change {
    double restarts = 0;
    bool killed = false;
  };

  Change advance(const Status& status) {
    const double count = status.restarts.value_or(count_);
    // A StatefulSet's next pod has the same name, and counts from zero.
    const double restarts = count >= count_ ? count - count_ : count;
    const auto is_new = [&](const std::string& reason) { return !reasons_.contains(reason); };
    const bool says_oom = status.reasons.contains(kOomKilled);
    const bool first_kill = says_oom && is_new(kOomKilled);
    const bool further_kill = says_oom && restarts > 0 && !awaits_restart_ &&
                              std::ranges::none_of(status.reasons, is_new);
    awaits_restart_ = says_oom && restarts == 0 && (awaits_restart_ || first_kill);
    count_ = count;
    if (!status.reasons.empty()) reasons_ = status.reasons;
    return {restarts, first_kill || further_kill};
  }

  /// The status so far is from before the history, so the next restart is a new one.
  void start_history() { awaits_restart_ = false; }

 private:
  double count_ = 0;
  std::set<std::string> reasons_;
  bool awaits_restart_ = false;  ///< In CrashLoopBackOff the reason changes before the count.
};

void add_kills(const PodContainer& container, const Timeline& timeline, Range range,
               Instant first_usage, OomHistory& history) {
  RestartFollower follower;
  std::optional<Instant> before;
  for (const auto& [at, status] : timeline) {
    const auto [restarts, killed] = follower.advance(status);
    bool unexplained = false;
    if (!before && at <= first_usage + range.step) {
      follower.start_history();
      unexplained = killed && at > range.start;
    } else {
      if (killed) history.kills.emplace_back(container, before.value_or(Instant()), at);
      // After a gap, only the last restart's reason is left.
      const bool after_gap = before != at - range.step;
      unexplained = status.reasons.empty() ? restarts > 0 : after_gap && restarts > 1;
    }
    if (unexplained) history.unexplained_pods.insert(container.pod);
    before = at;
  }
}

}  // namespace

Result<OomHistory> OomKillReader::read(const model::Target& target,
                                       const std::vector<model::Container>& containers,
                                       const Usage& usage) {
  OomHistory history;
  for (const model::Container& container : containers) {
    if (container.role != model::Role::kInit)
      NA_TRY(add_container(target, container, usage, history));
  }
  return history;
}

Range OomKillReader::range_in_steps_of(Duration step) const {
  step = std::max<Duration>(std::chrono::ceil<std::chrono::minutes>(step), kShortestStep);
  return {align_down(until_ - history_, step), align_down(until_, step) + step, step};
}

const Result<OomKillReader::Overview>& OomKillReader::overview_of(const std::string& ns,
                                                                  model::Role role) {
  const std::scoped_lock lock(mutex_);
  const auto [known, is_new] = overviews_.try_emplace({ns, role});
  if (is_new) known->second = read_overview(ns, role);
  return known->second;
}

Result<OomKillReader::Overview> OomKillReader::read_overview(const std::string& ns,
                                                             model::Role role) const {
  const Range range = range_in_steps_of(history_ / 336);
  QuerySplitter splitter;
  const auto all_of = [&](const std::string& metric, const std::string& matchers) {
    const std::string query = state_query(metric, ns, matchers, range.step, dialect_);
    return splitter.run(range, [&](Range piece) { return api_.range(query, piece); });
  };
  Streams streams = NA_TRY(all_of(restarts_metric(role), ""));
  streams.append_range(
      NA_TRY(all_of(termination_reason_metric(role), equals("reason", kOomKilled))));

  Overview overview;
  for (const auto& [name, value] : dialect_.matchers) {
    const auto has_it = [&](const Stream& stream) { return stream.label(name) == value; };
    if (std::ranges::any_of(streams, has_it)) overview.matchers.emplace(name, value);
  }
  for (const Stream& stream : streams) {
    if (stream.points.empty() || is_of_another_cluster(stream, overview.matchers)) continue;
    const PodContainer container = subject_of(stream, dialect_);
    if (std::ranges::any_of(stream.points, [](Stream::Point point) { return point.value > 0; }))
      overview.terminated[container].insert(pod_label_of(stream, dialect_));
    if (stream.labels.contains("reason")) continue;
    Instant& until = overview.counted_until[container];
    until = std::max(until, stream.points.back().at);
  }
  return overview;
}

Result<std::map<std::string, std::set<std::string>>> OomKillReader::terminated_pods(
    const model::Target& target, const std::string& container, const Overview& overview,
    const Usage& usage) const {
  std::map<std::string, std::set<std::string>> pods;
  std::optional<std::set<std::string>> owned;
  for (const auto& [candidate, labels] : overview.terminated) {
    if (candidate.container != container) continue;
    // A container that is killed as it starts may never have been scraped.
    if (!usage.last_at.contains(candidate) &&
        !std::ranges::contains(target.pods, candidate.pod, &model::Pod::name)) {
      if (!owned)
        owned = NA_TRY(OwnerReader().owned_pods(api_, dialect_, target, range_in_steps_of(1h)));
      if (!owned->contains(candidate.pod)) continue;
    }
    for (const std::string& label : labels) pods[label].insert(candidate.pod);
  }
  return pods;
}

Result<> OomKillReader::add_container(const model::Target& target,
                                      const model::Container& container, const Usage& usage,
                                      OomHistory& history) {
  const Result<Overview>& overview = overview_of(target.ns, container.role);
  if (!overview) return std::unexpected(overview.error());
  for (const auto& [used, last_at] : usage.last_at) {
    if (used.container != container.name) continue;
    const auto counted = overview->counted_until.find(used);
    if (counted == overview->counted_until.end() ||
        counted->second + ScrapeTracker::kLongestLag < last_at)
      history.unmatched_pods.insert(used.pod);
  }

  const Range range = range_in_steps_of(history_ / 10'000);
  QuerySplitter splitter(kPodsPerQuery);
  Streams streams;
  for (const auto& [label, pods] :
       NA_TRY(terminated_pods(target, container.name, *overview, usage))) {
    for (const std::string& metric :
         {restarts_metric(container.role), termination_reason_metric(container.role)}) {
      const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
        return api_.range(
            state_query(metric, target.ns, matches_any(label, batch), range.step, dialect_), piece);
      };
      streams.append_range(NA_TRY(splitter.run(literal_patterns(pods), range, query)));
    }
  }
  std::map<PodContainer, Timeline> timelines;
  for (const Stream& stream : streams) {
    const PodContainer subject = subject_of(stream, dialect_);
    if (subject.container == container.name && !is_of_another_cluster(stream, overview->matchers))
      add_points(stream, timelines[subject]);
  }
  for (const auto& [subject, timeline] : timelines)
    add_kills(subject, timeline, range, usage.first_at, history);
  return {};
}

}  // namespace na::sources
