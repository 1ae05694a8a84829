#include "sources/prometheus/reader.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "base/text.h"
#include "sources/prometheus/start_ups.h"

namespace na::sources {
namespace {

using history::Frame;
using model::Resource;

constexpr Duration kOwnQueryDelay = 2min;
/// A query of one's own is asked again for an empty step this recent, in case it was only late.
constexpr Duration kOwnQueryRetry = 5min;
/// A longer chunk may hold pods that came and went unseen.
constexpr Duration kLongestLiveChunk = 10min;
/// kube-state-metrics may first see a pod this long after cAdvisor, or last see it before.
constexpr Duration kOwnerMargin = 5min;
/// Bounds the memory of one chunk, as far as the number of live containers foretells it.
constexpr std::int64_t kMostReadingsPerChunk = 100'000;

std::set<std::string> pods_in(std::span<const Frame> frames) {
  std::set<std::string> pods;
  for (const Frame& frame : frames) {
    for (const history::Reading& reading : frame.readings) pods.insert(reading.pod);
  }
  return pods;
}

/// The pods that may have started in the chunk: the latest of them, if they are many.
std::set<std::string> newcomers_in(std::span<const Frame> frames, Range chunk,
                                   const std::set<std::string>& before) {
  constexpr size_t kMostNewcomers = 100;
  std::set<std::string> seen = before;
  if (before.empty() && !frames.empty() && frames.front().at == chunk.start)
    seen = pods_in(frames.first(1));
  std::vector<std::string> newcomers;
  for (const Frame& frame : frames) {
    for (const history::Reading& reading : frame.readings) {
      if (seen.insert(reading.pod).second) newcomers.push_back(reading.pod);
    }
  }
  return newcomers | std::views::reverse | std::views::take(kMostNewcomers) |
         std::ranges::to<std::set>();
}

void remove_pods(std::vector<Frame>& frames, const std::set<std::string>& pods) {
  for (Frame& frame : frames)
    std::erase_if(frame.readings, [&](const auto& reading) { return pods.contains(reading.pod); });
  std::erase_if(frames, [](const Frame& frame) { return frame.readings.empty(); });
}

/// A query that does not aggregate may have hundreds of series, of which only the highest counts.
Streams highest_of(const Streams& streams) {
  std::map<Instant, double> highest;
  for (const Stream& stream : streams) {
    for (const auto& [at, value] : stream.points) {
      const double usage = history::usage_or_gap(Resource::kCpu, value);
      double& most = highest.try_emplace(at, usage).first->second;
      most = std::fmax(most, usage);
    }
  }
  Streams one(1);
  for (const auto& [at, value] : highest) one.front().points.emplace_back(at, value);
  return one;
}

using LabelValues = std::map<std::string, std::set<std::string>>;

Result<> check_one_cluster(const LabelValues& clusters, const Dialect& dialect) {
  for (const auto& [label, values] : clusters) {
    if (values.size() <= 1) continue;
    return fail("the series come from {} clusters; choose one by setting {} in {}", values.size(),
                label, dialect.matchers_setting);
  }
  return {};
}

}  // namespace

void PrometheusReader::resume_at(Instant known_until) {
  read_until_ = align_down(known_until, options_.step) - options_.step;
  due_at_ = {};
}

bool PrometheusReader::due(Instant now) const { return now >= due_at_ || now < read_at_; }

Duration PrometheusReader::delay() const {
  return options_.delay.value_or(options_.own_query.empty() ? 0s : kOwnQueryDelay);
}

Duration PrometheusReader::max_age() const {
  return delay() + scrapes_.lag() +
         std::max<Duration>({2min, 3 * options_.step, options_.step + 2 * scrapes_.interval()});
}

Duration PrometheusReader::window() const {
  if (options_.window_is_chosen && options_.window >= 2 * scrapes_.interval())
    return options_.window;
  // A rate needs two samples, even if a scrape is missed.
  return std::max(options_.window, 3 * scrapes_.interval());
}

bool PrometheusReader::guessed_owners() const {
  return owners_missing_ || (guessed_until_ && *guessed_until_ + options_.lookback >= read_until_);
}

std::set<std::string> PrometheusReader::current_pods(const model::Target& target) const {
  std::set<std::string> pods = last_pods_;
  for (const auto& pod : target.pods) {
    if (pod->running) pods.insert(pod->name);
  }
  return pods;
}

Range PrometheusReader::next_chunk(const model::Target& target, Instant end) const {
  const Duration step = options_.step;
  if (options_.own_query_is_instant) return {end, end, step};
  std::int64_t containers = 1;
  for (const auto& pod : target.pods) containers += std::ssize(pod->containers);
  const auto points =
      std::clamp<std::int64_t>(kMostReadingsPerChunk / containers, 1, usage_queries_.points());
  return {*read_until_ + step, std::min(end, *read_until_ + points * step), step};
}

/// Until the scrape that completes the step, so that most reads find something new.
Duration PrometheusReader::time_to_next_step(Instant complete_until) const {
  const Duration missing = *read_until_ + options_.step - complete_until;
  const Duration interval = std::max<Duration>(scrapes_.interval(), 1ms);
  return (missing + interval - 1ms) / interval * interval;
}

Result<> PrometheusReader::read(const PrometheusApi& api, const model::Target& target, Instant now,
                                const Sink& sink, Duration time_slice) {
  const Duration started = uptime();
  behind_ = false;
  if (read_until_ > now) resume_at(now);  // The clock has been set back.
  read_at_ = due_at_ = now;
  const Duration step = options_.step;
  const bool own_query = !options_.own_query.empty();
  const Instant latest = now - delay();
  std::optional<Instant> complete_until = latest;
  if (!own_query) {
    NA_TRY(scrapes_.update(api, options_.dialect, target, current_pods(target),
                           read_until_.value_or(Instant()), latest));
    complete_until = scrapes_.complete_until();
  }
  const Instant end =
      align_down(complete_until.value_or(latest - ScrapeTracker::kLongestLag), step);
  const Instant oldest = align_down(complete_until.value_or(latest) - options_.lookback, step);
  read_until_ = std::max(read_until_.value_or(Instant()), oldest - step);
  if (read_until_ >= end) return {};

  Instant last_seen = *read_until_;
  while (read_until_ < end) {
    const Range chunk = next_chunk(target, end);
    const Frames frames =
        NA_TRY(own_query ? read_own_query(api, chunk) : read_chunk(api, target, chunk, now));
    std::ranges::for_each(frames, std::cref(sink));
    if (!frames.empty()) last_seen = frames.back().at;
    read_until_ = chunk.end;
    behind_ = read_until_ < end && uptime() - started >= time_slice;
    if (behind_) return {};
  }
  caught_up_ = true;
  if (own_query) read_until_ = std::max(last_seen, align_down(end - kOwnQueryRetry, step));
  if (complete_until) due_at_ = now + time_to_next_step(*complete_until);
  return {};
}

Result<std::vector<Frame>> PrometheusReader::read_chunk(const PrometheusApi& api,
                                                        const model::Target& target, Range chunk,
                                                        Instant now) {
  std::set<std::string> known = current_pods(target);
  Frames frames;
  if (caught_up_ && chunk.end - chunk.start <= kLongestLiveChunk) {
    frames = NA_TRY(read_usage(api, target, literal_patterns(known), chunk));
  } else {
    const Instant until = std::min(chunk.end + kOwnerMargin, now);
    const Duration length = until - chunk.start + window() + kOwnerMargin;
    const Range lifetime{until - length / 1min * 1min, until, 1min};
    const auto owned = NA_TRY(owners_.owned_pods(api, options_.dialect, target, lifetime));
    known.insert_range(owned);
    for (const auto& pod : target.pods) known.insert(pod->name);
    // kube-state-metrics may cover only some pods, or some of the time, so names are always tried.
    std::vector<std::string> patterns = literal_patterns(known);
    patterns.push_back(pod_name_pattern(target));
    frames = NA_TRY(read_usage(api, target, patterns, chunk));

    std::set<std::string> guessed = pods_in(frames);
    std::erase_if(guessed, [&](const std::string& pod) { return known.contains(pod); });
    if (!guessed.empty()) {
      auto foreign = NA_TRY(owners_.attributed_pods(api, options_.dialect, target, lifetime));
      std::erase_if(foreign, [&](const std::string& pod) { return !guessed.contains(pod); });
      remove_pods(frames, foreign);
      if (foreign.size() < guessed.size()) guessed_until_ = chunk.end;
    }
    if (!frames.empty()) owners_missing_ = owned.empty();
    if (options_.resources.cpu && !target.runs_to_completion)
      NA_TRY(add_start_ups(api, options_.dialect, target.ns,
                           newcomers_in(frames, chunk, last_pods_), lifetime, frames));
  }
  for (Frame& frame : frames) frame.window = window();
  const bool reaches_end = !frames.empty() && frames.back().at == chunk.end;
  last_pods_ = pods_in(std::span(frames).last(reaches_end ? 1 : 0));
  return frames;
}

Result<std::vector<Frame>> PrometheusReader::read_usage(
    const PrometheusApi& api, const model::Target& target,
    const std::vector<std::string>& pod_patterns, Range chunk) {
  const Dialect& dialect = options_.dialect;
  FrameBuilder builder;
  const std::vector<std::string> labels = cluster_labels(dialect);
  LabelValues clusters;
  for (const Resource resource : model::kResources) {
    if (!options_.resources[resource]) continue;
    const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
      return api.range(usage_query(resource, target.ns, batch, window(), dialect), piece);
    };
    for (Stream& stream : NA_TRY(usage_queries_.run(pod_patterns, chunk, query))) {
      const PodContainer key{stream.label(dialect.pod), stream.label(dialect.container)};
      if (std::ranges::binary_search(target.namesakes, key.pod)) continue;
      // Past the last sample of a container that was not waited for, a rate is too low.
      if (const auto newest = scrapes_.newest_sample(key); newest && resource == Resource::kCpu)
        std::erase_if(stream.points, [&](Stream::Point point) { return point.at > *newest; });
      for (const std::string& label : labels) {
        if (!stream.label(label).empty()) clusters[label].insert(stream.label(label));
      }
      builder.add(key.pod, key.container, resource, amounts_per_unit(resource), stream);
    }
  }
  NA_TRY(check_one_cluster(clusters, dialect));
  if (!builder.empty()) NA_TRY(add_details(api, target.ns, pod_patterns, chunk, builder));
  return builder.build();
}

Result<> PrometheusReader::add_details(const PrometheusApi& api, const std::string& ns,
                                       const std::vector<std::string>& pod_patterns, Range chunk,
                                       FrameBuilder& builder) {
  const Dialect& dialect = options_.dialect;
  if (options_.resources.memory) {
    const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
      return api.range(unreclaimable_query(ns, batch, window(), dialect), piece);
    };
    for (const Stream& stream : NA_TRY(usage_queries_.run(pod_patterns, chunk, query)))
      builder.add_unreclaimable(stream.label(dialect.pod), stream.label(dialect.container), stream);
  }
  // That of the past came of other sizes, and says nothing of ours.
  if (caught_up_) {
    const auto query = [&](QuerySplitter::Patterns batch, Range piece) {
      return api.range(pressure_query(ns, batch, window(), dialect), piece);
    };
    for (const Stream& stream : NA_TRY(pressure_queries_.run(pod_patterns, chunk, query)))
      builder.add_pressure(stream.label(dialect.pod), stream.label(dialect.container), stream);
  }
  return {};
}

Result<std::vector<Frame>> PrometheusReader::read_own_query(const PrometheusApi& api, Range chunk) {
  const std::string& query = options_.own_query;
  Streams streams = NA_TRY(usage_queries_.run(chunk, [&](Range piece) {
    return (options_.own_query_is_instant ? api.instant(query, piece.end) : api.range(query, piece))
        .transform(highest_of);
  }));
  FrameBuilder builder;
  for (Stream& stream : streams) {
    // A server's own timestamps must not move the cursor past the present.
    for (Stream::Point& point : stream.points) point.at = std::min(point.at, chunk.end);
    builder.add("", std::string(kOwnQuery), Resource::kCpu, 1, stream);
  }
  return builder.build();
}

}  // namespace na::sources
