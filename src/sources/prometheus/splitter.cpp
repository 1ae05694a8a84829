#include "sources/prometheus/splitter.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace na::sources {

Result<Streams> QuerySplitter::run(Patterns patterns, Range range, const Query& query) {
  struct Piece {
    Patterns patterns;
    Range range;
  };
  // Each piece may be small, and yet all of them together too much. A stream's labels take about as
  // much memory as this many points.
  constexpr std::int64_t kPointsPerStream = 30;
  std::int64_t held = 0;
  Streams streams;
  std::vector<Piece> pending{{patterns, range}};
  while (!pending.empty()) {
    auto [names, times] = pending.back();
    pending.pop_back();
    if (names.empty()) continue;
    if (times.points() > points_) {
      const Instant rest = times.start + points_ * times.step;
      pending.emplace_back(names, Range{rest, times.end, times.step});
      times.end = rest - times.step;
    }
    if (names.size() > names_) {
      pending.emplace_back(names.subspan(names_), times);
      names = names.first(names_);
    }
    if (auto answer = query(names, times)) {
      for (const Stream& stream : *answer) held += kPointsPerStream + std::ssize(stream.points);
      if (held > most_points_held_) {
        points_ = (std::min(points_, range.points()) + 1) / 2;
        return fail(ErrorKind::kTooLarge, "the replies hold more than {} samples",
                    most_points_held_);
      }
      streams.append_range(*answer | std::views::as_rvalue);
      count_success();
    } else {
      NA_TRY(shrink(names, times, query, answer.error()));
      pending.emplace_back(names, times);
    }
  }
  return streams;
}

Result<Streams> QuerySplitter::run(Range range,
                                   const std::function<Result<Streams>(Range)>& query) {
  const std::string unused;
  return run({&unused, 1}, range, [&](Patterns /*none*/, Range piece) { return query(piece); });
}

Result<> QuerySplitter::shrink(Patterns patterns, Range range, const Query& query,
                               const Error& error) {
  constexpr int kLongestRun = 64;
  const bool one_name = patterns.size() == 1;
  const bool one_point = range.points() == 1;
  if (!asks_for_less(error) || (one_name && one_point)) return std::unexpected(error);
  const Range first_point{range.start, range.start, range.step};
  NA_TRY(query(patterns.first(1), first_point));

  if (one_point || (!one_name && !query(patterns, first_point))) {
    names_ = (patterns.size() + 1) / 2;
  } else {
    points_ = (range.points() + 1) / 2;
  }
  // A fixed limit would otherwise be hit again after every few queries.
  if (std::exchange(just_grown_, false))
    successes_to_grow_ = std::min(2 * successes_to_grow_, kLongestRun);
  successes_ = 0;
  return {};
}

void QuerySplitter::count_success() {
  if (++successes_ < successes_to_grow_) return;
  successes_ = 0;
  if (just_grown_) successes_to_grow_ = kShortestRun;
  just_grown_ = names_ < most_names_ || points_ < kMostPoints;
  names_ = std::min(2 * names_, most_names_);
  points_ = std::min(2 * points_, kMostPoints);
}

}  // namespace na::sources
