#include "usage_files/name_columns.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "base/text.h"
#include "usage_files/headings.h"

namespace na::usage_files {
namespace {

/// In the order that they take in a name.
constexpr std::array<std::string_view, 18> kNameWords{
    "cluster",       "namespace",   "ns",        "app", "application", "service", "workload",
    "deployment",    "statefulset", "daemonset", "pod", "podname",     "replica", "container",
    "containername", "series",      "metric",    "name"};

std::optional<size_t> rank_as_name(std::string_view heading) {
  std::vector<std::string> words = Heading(heading).words;
  std::erase_if(words, [](const std::string& word) {
    return word == "k8s" || word == "kube" || word == "kubernetes" || word == "exported";
  });
  if (words.size() == 2 && (words[1] == "name" || words[1] == "id")) words.pop_back();
  const auto* found =
      words.size() == 1 ? std::ranges::find(kNameWords, words[0]) : kNameWords.end();
  return found == kNameWords.end() ? std::nullopt
                                   : std::optional<size_t>(found - kNameWords.begin());
}

/// A column that is neither time nor usage, with a number for each of its values.
struct Label {
  size_t index = 0;
  std::optional<size_t> rank;  ///< Set if it is known to name series.
  std::map<std::string, std::uint32_t, std::less<>> numbers;
  std::vector<std::uint32_t> of_row;

  bool has_too_many() const { return numbers.size() > kMostSeries; }
};

Result<std::vector<Label>> chosen_labels(const Header& header, const ReadOptions& options) {
  std::vector<Label> labels;
  const std::vector<std::string>& headings = header.record.cells;
  for (const std::string& name : options.name_columns) {
    const auto found = std::ranges::find(headings, lower_case(trim(name)), lower_case);
    if (found == headings.end())
      return fail("--name-column: there is no {} among {}", excerpt(name), listed(headings));
    labels.emplace_back(found - headings.begin(), labels.size());
  }
  return labels;
}

/// Where a pod runs, or an ID, may be a number. Other numbers are measurements or parts of a date.
bool may_name_series(const Heading& heading, std::string_view first_value) {
  if (heading.has({"id", "uid", "instance", "host", "hostname", "node", "machine", "vm", "server",
                   "ip", "shard", "job", "task"}))
    return true;
  return !first_value.empty() && first_value.find_first_of("0123456789-+") != 0 &&
         !heading.has({"note", "notes", "comment", "comments", "remark", "description", "status",
                       "state", "phase", "ready", "reason", "level", "day", "weekday", "unit"});
}

/// Those that are known to name series come first.
std::vector<Label> likely_labels(const Header& header, const Layout& layout) {
  constexpr size_t kMostLabels = 24;
  Records rows = header.rows;
  const Record first = header.next_row(rows).value_or(Record{});
  std::vector<Label> labels;
  for (size_t i = 0; i < header.record.cells.size(); ++i) {
    if (header.is_time(i) || layout.uses(i)) continue;
    const std::string& heading = header.record.cells[i];
    // With a column for each pod, one of them may be called "app".
    const bool measured = first.cell(i).contains('.') && parse_double(first.cell(i));
    const auto rank = rank_as_name(heading);
    if (!measured && (rank || may_name_series(Heading(heading), first.cell(i))))
      labels.emplace_back(i, rank);
  }
  std::ranges::stable_sort(
      labels, {}, [](const Label& label) { return label.rank.value_or(kNameWords.size()); });
  if (labels.size() > kMostLabels) labels.resize(kMostLabels);
  return labels;
}

void read_labels(const Header& header, std::vector<Label>& labels) {
  Records rows = header.rows;
  while (const auto row = header.next_row(rows)) {
    for (Label& label : labels) {
      if (label.has_too_many()) continue;
      const auto next = static_cast<std::uint32_t>(label.numbers.size());
      label.of_row.push_back(
          label.numbers.try_emplace(std::string(row->cell(label.index)), next).first->second);
    }
  }
}

RowNames split_by(const RowNames& coarse, const Label& label) {
  std::vector<std::string_view> values(label.numbers.size());
  for (const auto& [value, number] : label.numbers) values[number] = value;
  RowNames fine;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> numbers;
  for (const auto [outer, inner] : std::views::zip(coarse.of_row, label.of_row)) {
    const auto [found, is_new] =
        numbers.try_emplace({outer, inner}, static_cast<std::uint32_t>(numbers.size()));
    fine.of_row.push_back(found->second);
    if (!is_new) continue;
    const std::string& prefix = coarse.names[outer];
    fine.names.push_back(fmt::format(
        "{}{}{}", prefix, prefix.empty() || values[inner].empty() ? "" : "/", values[inner]));
  }
  return fine;
}

/// How often a finer series comes back after a row of another within the same coarse one.
struct Turns {
  size_t all = 0;
  size_t steady = 0;  ///< After about the same time as before.
};

Turns count_turns(const RowNames& coarse, const RowNames& fine, std::span<const Instant> times,
                  std::span<const size_t> in_time_order) {
  struct Last {
    std::optional<Instant> at;
    Duration step{};
  };
  std::vector<Last> lasts(fine.names.size());
  std::vector<std::uint32_t> latest(coarse.names.size());
  Turns turns;
  for (const size_t row : in_time_order) {
    const std::uint32_t series = fine.of_row[row];
    const bool follows_another = std::exchange(latest[coarse.of_row[row]], series) != series;
    Last& last = lasts[series];
    // With a row for each metric, a series has several at one time.
    if (last.at == times[row]) continue;
    const Duration step = times[row] - last.at.value_or(times[row]);
    if (follows_another && last.step > 0s) {
      ++turns.all;
      if (std::chrono::abs(step - last.step) <= last.step / 3) ++turns.steady;
    }
    last = {times[row], step};
  }
  return turns;
}

}  // namespace

bool is_name_heading(std::string_view heading) { return rank_as_name(heading).has_value(); }

Result<RowNames> name_rows(const Header& header, const Layout& layout,
                           std::span<const Instant> times, const ReadOptions& options,
                           Warnings& warnings) {
  constexpr size_t kFewestTurns = 8;
  RowNames named{{""}, std::vector<std::uint32_t>(times.size())};
  if (options.names_nothing()) return named;
  std::vector<Label> labels = options.name_columns.empty() ? likely_labels(header, layout)
                                                           : NA_TRY(chosen_labels(header, options));
  if (labels.empty()) return named;
  read_labels(header, labels);
  std::vector<size_t> in_time_order(times.size());
  std::ranges::iota(in_time_order, 0);
  std::ranges::stable_sort(in_time_order, {}, [&](size_t row) { return times[row]; });

  for (const Label& label : labels) {
    const std::string heading = excerpt(header.record.cells[label.index]);
    if (label.has_too_many() && !label.rank) continue;
    RowNames finer = split_by(named, label);
    if (finer.names.size() > kMostSeries && label.rank) {
      return fail("{} names more than {} series; export fewer, or give another --name-column",
                  heading, kMostSeries);
    }
    const Turns turns = label.rank ? Turns{} : count_turns(named, finer, times, in_time_order);
    if (label.rank || (turns.all >= kFewestTurns && 4 * turns.steady >= 3 * turns.all)) {
      named = std::move(finer);
    } else if (turns.all >= std::max(kFewestTurns, times.size() / 4)) {
      warnings.push_back(fmt::format(
          "rows that differ in {} are read as one series; --name-column would part them", heading));
    }
  }
  return named;
}

}  // namespace na::usage_files
