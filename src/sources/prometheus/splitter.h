#pragma once

#include <functional>
#include <span>

#include "sources/prometheus/api.h"

namespace na::sources {

/// Sends one kind of query in pieces that the server can answer, and remembers their size.
///
/// A piece is halved only if a query for one point of one name succeeds where it failed. If that
/// fails too, size is not the cause, and the caller gets the error and should back off. Pieces
/// double again after a run of successes.
class QuerySplitter {
 public:
  using Patterns = std::span<const std::string>;
  using Query = std::function<Result<Streams>(Patterns, Range)>;

  /// `run` fails once its answers hold more than `most_points` together, and halves `points()`.
  explicit QuerySplitter(size_t most_names = 1, std::int64_t most_points = INT64_MAX)
      : most_names_(most_names), names_(most_names), most_points_held_(most_points) {}

  /// The answers for all names over the whole range. A series may come as several streams.
  Result<Streams> run(Patterns patterns, Range range, const Query& query);
  /// For a query that takes no names.
  Result<Streams> run(Range range, const std::function<Result<Streams>(Range)>& query);

  /// The most points that a piece has now.
  std::int64_t points() const { return points_; }

 private:
  static constexpr std::int64_t kMostPoints = 10'000;  ///< Prometheus refuses above 11,000.
  static constexpr int kShortestRun = 4;

  Result<> shrink(Patterns patterns, Range range, const Query& query, const Error& error);
  void count_success();

  size_t most_names_;
  size_t names_;
  std::int64_t most_points_held_;
  std::int64_t points_ = kMostPoints;
  int successes_ = 0;
  int successes_to_grow_ = kShortestRun;
  bool just_grown_ = false;
};

}  // namespace na::sources
