#include "sources/prometheus/scrapes.h"

#include <algorithm>
#include <ranges>

namespace na::sources {
namespace {

/// One look cannot tell a late series from one that has ended. Up to this age it counts as late.
constexpr Duration kPlausibleLag = 5min;
/// Remote write sends its backlog after an outage, so if all samples stop they are waited for.
constexpr Duration kLongestOutage = 1h;
constexpr Duration kIntervalWindow = 30min;
constexpr Duration kIntervalLifetime = 10min;
constexpr size_t kIntervalPods = 10;

PodContainer container_of(const Stream& stream, const Dialect& dialect) {
  return {stream.label(dialect.pod), stream.label(dialect.container)};
}

/// The median of the last few, so that a missed scrape does not count and a new setting soon does.
std::optional<Duration> spacing_of(const std::vector<Stream::Point>& samples) {
  std::vector<Duration> spacings;
  for (size_t i = samples.size(); i > 1 && spacings.size() < 5; --i)
    spacings.push_back(samples[i - 1].at - samples[i - 2].at);
  if (spacings.size() < 2) return std::nullopt;
  std::ranges::sort(spacings);
  return std::max(std::chrono::round<std::chrono::seconds>(spacings[(spacings.size() - 1) / 2]),
                  1s);
}

/// That of the slowest container, by its fastest scrape job. Zero if there are too few samples.
Duration interval_of(const Streams& streams, const Dialect& dialect) {
  std::map<PodContainer, Duration> fastest;
  for (const Stream& stream : streams) {
    const auto spacing = spacing_of(stream.points);
    if (!spacing) continue;
    Duration& known = fastest.try_emplace(container_of(stream, dialect), *spacing).first->second;
    known = std::min(known, *spacing);
  }
  return fastest.empty() ? Duration() : std::ranges::max(fastest | std::views::values);
}

bool is_running(const model::Target& target, const PodContainer& key) {
  const auto pod = std::ranges::lower_bound(target.pods, key.pod, {}, &model::Pod::name);
  if (pod == target.pods.end() || (*pod)->name != key.pod || !(*pod)->running) return false;
  const model::Container* container = find_container((*pod)->containers, key.container);
  return container != nullptr && container->running;
}

}  // namespace

Result<> ScrapeTracker::update(const PrometheusApi& api, const Dialect& dialect,
                               const model::Target& target, const std::set<std::string>& pods,
                               Instant since, Instant now) {
  // A range, as an instant query looks back only five minutes. It is on whole minutes because
  // query frontends would round it down to them.
  const auto next_minute = [](Instant at) { return align_down(at, 1min) + 1min; };
  const Range range{next_minute(std::clamp(since, now - kLongestOutage, now)), next_minute(now),
                    1min};
  const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
    return api.range(sample_time_query(resource_, target.ns, batch, dialect), piece);
  };
  std::map<PodContainer, Instant> newest;
  for (const Stream& stream : NA_TRY(newest_queries_.run(literal_patterns(pods), range, query))) {
    for (const auto& [at, time] : stream.points) {
      if (std::isnan(time) || time <= 0) continue;
      Instant& known = newest[container_of(stream, dialect)];
      known = std::max(known, from_unix_seconds(std::min(time, unix_seconds(now))));
    }
  }
  std::erase_if(arrivals_, [&](const auto& entry) {
    return !pods.contains(entry.first.pod) || entry.second.sampled_at > now;
  });
  record(newest, now);

  const bool outdated =
      interval_ == 0s || std::chrono::abs(now - *interval_measured_at_) >= kIntervalLifetime;
  if (!interval_measured_at_ || (outdated && !newest.empty()))
    NA_TRY(measure_interval(api, dialect, target, now));
  find_complete_until(target, now);
  return {};
}

void ScrapeTracker::record(const std::map<PodContainer, Instant>& newest, Instant now) {
  for (const auto& [container, sampled_at] : newest) {
    const auto [known, is_new] = arrivals_.try_emplace(container, sampled_at);
    const Duration lag = now - sampled_at;
    if (is_new ? lag <= kPlausibleLag : sampled_at > known->second.sampled_at)
      known->second = {sampled_at, now, lag};
  }
}

Result<> ScrapeTracker::measure_interval(const PrometheusApi& api, const Dialect& dialect,
                                         const model::Target& target, Instant now) {
  const auto measure = [&](const std::vector<std::string>& patterns) -> Result<Duration> {
    const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
      const Duration window = piece.points() * piece.step;
      return api.instant(raw_samples_query(resource_, target.ns, batch, window, dialect),
                         piece.end);
    };
    const Range range{now - kIntervalWindow + 1min, now, 1min};
    return interval_of(NA_TRY(QuerySplitter(kIntervalPods).run(patterns, range, query)), dialect);
  };
  std::set<std::string> pods;
  for (const auto& [container, arrival] : arrivals_) {
    if (pods.size() < kIntervalPods) pods.insert(container.pod);
  }
  Duration interval = NA_TRY(measure(literal_patterns(pods)));
  // New pods have too few samples, but the history of those before them is about to be read.
  if (interval == 0s && !interval_measured_at_)
    interval = NA_TRY(measure({pod_name_pattern(target)}));
  if (interval > 0s) interval_ = interval;
  interval_measured_at_ = now;
  return {};
}

void ScrapeTracker::find_complete_until(const model::Target& target, Instant now) {
  // One node that is no longer scraped must not hold up the pods on the others.
  const Duration stopped_after = std::max(3 * interval_, 2 * std::min<Duration>(step_, 1min));
  std::optional<Instant> freshest;
  std::optional<Instant> slowest;
  Duration lag{};
  for (const auto& [container, arrival] : arrivals_) {
    const bool running = is_running(target, container);
    const Duration age = now - arrival.sampled_at;
    if (age > (running ? kLongestOutage : kLongestLag)) continue;
    freshest = std::max(freshest.value_or(arrival.sampled_at), arrival.sampled_at);
    if (!running || age > kLongestLag || arrival.noticed_at < now - stopped_after) continue;
    slowest = std::min(slowest.value_or(arrival.sampled_at), arrival.sampled_at);
    lag = std::max(lag, arrival.lag);
  }
  complete_until_ = slowest ? slowest : freshest;
  if (slowest) lag_ = lag;
}

std::optional<Instant> ScrapeTracker::newest_sample(const PodContainer& container) const {
  const auto found = arrivals_.find(container);
  return found == arrivals_.end() ? std::nullopt : std::optional(found->second.sampled_at);
}

}  // namespace na::sources
