#include "usage_files/usage_csv.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "usage_files/amounts.h"
#include "usage_files/cpu_counter.h"
#include "usage_files/headings.h"
#include "usage_files/name_columns.h"
#include "usage_files/stray_rows.h"
#include "usage_files/times.h"
#include "usage_files/unit_check.h"

namespace na::usage_files {
namespace {

using history::is_gap;
using history::Trace;
using model::Resource;

/// With a column for each pod, one line gives many.
constexpr size_t kMostSamples = 5 * kMostRows;

class RowReader {
 public:
  RowReader(const Header& header, const Layout& layout, const ReadOptions& options)
      : header_(header), layout_(layout), style_{options.time_format} {
    for (const Column& column : layout.usage) by_metric_[column.metric].push_back(&column);
    learn_conventions();
  }

  /// One for each row.
  Result<std::vector<Instant>> read_times() {
    constexpr size_t kEnoughToTell = 1000;
    std::vector<std::string> first;
    for (Records rows = header_.rows; first.size() < kEnoughToTell;) {
      const auto record = header_.next_row(rows);
      if (!record) break;
      first.push_back(header_.time_in(*record));
    }
    if (first.empty()) return fail("no rows below the header");
    if (style_.format.empty()) NA_TRY(within("timestamp", check_not_compact_dates(first)));
    style_.day_numbers = are_day_numbers(first, style_.mark);

    std::vector<Instant> times;
    Records rows = header_.rows;
    while (const auto record = header_.next_row(rows)) {
      if (times.size() == kMostRows)
        return fail("has more than {} rows; export a shorter or coarser range", kMostRows);
      if (record->cells.size() > header_.record.cells.size()) {
        return fail("line {}: {} cells, but the header has {}", record->line, record->cells.size(),
                    header_.record.cells.size());
      }
      const auto at = parse_written_time(header_.time_in(*record), style_);
      if (!at) return fail("line {}: timestamp: {}", record->line, at.error().message);
      times.push_back(*at);
    }
    return times;
  }

  /// By name, each with its rows in the order of the file.
  Result<std::map<std::string, Trace>> read_usage(std::span<const Instant> times,
                                                  const RowNames& names) {
    std::map<std::string, Trace> traces;
    Records rows = header_.rows;
    size_t samples = 0;
    for (const auto [at, name] : std::views::zip(times, names.of_row)) {
      const Record record = *header_.next_row(rows);
      for (const Column* column : columns_of(record)) {
        // A pod's own column is empty before and after its life.
        if (!column->series.empty() && record.cell(column->index).empty()) continue;
        if (++samples > kMostSamples)
          return fail("has more than {} samples; export a shorter or coarser range", kMostSamples);
        const auto usage = parse_cell(record, *column);
        if (!usage) {
          return fail("line {}: {}: {}", record.line,
                      column->series.empty() ? name_of(column->resource) : excerpt(column->series),
                      usage.error().message);
        }
        const std::string series = joined(names.names[name], column->series);
        add(traces[series], record, at, *column, *usage);
        if (column->counter) counters_.insert(series);
      }
    }
    return traces;
  }

  bool has_counter(const std::string& series) const { return counters_.contains(series); }

  /// Whether every number came with a unit.
  model::PerResource<bool> stated() const { return stated_; }

 private:
  static std::string joined(const std::string& outer, const std::string& inner) {
    return outer.empty() || inner.empty() ? outer + inner : outer + '/' + inner;
  }

  static void add(Trace& trace, const Record& record, Instant at, const Column& column,
                  double usage) {
    if (trace.rows.empty() || trace.rows.back().position != record.line)
      trace.rows.push_back({at, {history::kGap, history::kGap}, record.line});
    trace.rows.back().usage[column.resource] = usage;
    trace.has[column.resource] = true;
  }

  std::span<const Column* const> columns_of(const Record& record) const {
    const auto found = by_metric_.find(layout_.metric ? record.cell(*layout_.metric) : "");
    if (found == by_metric_.end()) return {};
    const std::span columns(found->second);
    // The first two are kept even beyond the row's end, so that a plain file keeps its empty rows.
    const auto end = std::ranges::lower_bound(columns, record.cells.size(), {}, &Column::index);
    return columns.first(
        std::max<size_t>(end - columns.begin(), std::min<size_t>(columns.size(), 2)));
  }

  /// 1,234 and 01/02/2026 are settled by the first cell that can be read in one way only.
  void learn_conventions() {
    Records rows = header_.rows;
    bool may_be_dates = true;
    for (size_t read = 0; read < kMostRows && (style_.mark == 0 || may_be_dates); ++read) {
      const auto record = header_.next_row(rows);
      if (!record) return;
      for (const Column* column : columns_of(*record)) {
        if (style_.mark == 0) style_.mark = decimal_mark_of(record->cell(column->index));
      }
      const std::string_view time = record->cell(header_.time);
      if (style_.order == DateOrder::kUnknown) style_.order = date_order_of(time);
      may_be_dates = style_.order == DateOrder::kUnknown && time.find_first_of("/-") <= 2;
    }
  }

  Result<double> parse_cell(const Record& record, const Column& column) {
    const std::string_view text = record.cell(column.index);
    // Semicolons come from places where a point groups thousands.
    if (style_.mark == 0 && header_.rows.separator() == ';' && text.contains('.')) {
      return fail(
          "the point in {} may mark decimals or thousands; save it with commas between the cells",
          excerpt(text));
    }
    std::optional<double> unit = column.unit;
    if (!unit && layout_.unit && !record.cell(*layout_.unit).empty()) {
      const Result<double> size = unit_size(column.resource, record.cell(*layout_.unit));
      if (!size)
        return fail("{}, or give --{}-unit", size.error().message, name_of(column.resource));
      unit = *size;
    }
    const double usage = NA_TRY(parse_amount(
        column.resource, text, unit.value_or(amounts_per_unit(column.resource)), style_.mark));
    if (usage > 0 && !unit && !has_unit(text)) stated_[column.resource] = false;
    return usage;
  }

  const Header& header_;
  const Layout& layout_;
  std::map<std::string_view, std::vector<const Column*>> by_metric_;
  TimeStyle style_;
  std::set<std::string> counters_;
  model::PerResource<bool> stated_{true, true};
};

/// Where CPU and memory have a row each, those of one time become one.
void join_resources(Trace& trace) {
  std::vector<Trace::Row> rows;
  for (const Trace::Row& row : trace.rows) {
    const auto clashes = [&](Resource one) {
      return !is_gap(row.usage[one]) && !is_gap(rows.back().usage[one]);
    };
    if (rows.empty() || rows.back().at != row.at ||
        std::ranges::any_of(model::kResources, clashes)) {
      rows.push_back(row);
      continue;
    }
    for (const Resource resource : model::kResources)
      rows.back().usage[resource] = std::fmax(rows.back().usage[resource], row.usage[resource]);
  }
  trace.rows = std::move(rows);
}

constexpr std::string_view kHowToPart =
    "give --name-column for the column that tells the series apart, or keep one container to a "
    "file";

/// A stray repeat is harmless, but many mean that most samples would be passed over unseen.
Result<> check_repeats(const Trace& trace, Warnings& warnings) {
  const auto differ = [](double a, double b) { return a != b && !is_gap(a) && !is_gap(b); };
  size_t conflicts = 0;
  const Trace::Row* first = nullptr;
  for (const auto& [before, row] : trace.rows | std::views::pairwise) {
    if (row.at != before.at ||
        !(differ(row.usage.cpu, before.usage.cpu) || differ(row.usage.memory, before.usage.memory)))
      continue;
    if (conflicts++ == 0) first = &row;
  }
  if (first == nullptr) return {};
  const std::string cause =
      fmt::format("line {}: {} comes again with other values ({} in all)", first->position,
                  format_rfc3339(first->at), counted(conflicts, "such row"));
  if (conflicts >= 8 && 3 * conflicts >= trace.rows.size())
    return fail("{}; {}, with the seconds in its times", cause, kHowToPart);
  warnings.push_back(cause + "; only the first at each time is learned from");
  return {};
}

/// The rows that have the main resource. The other may be sampled in between.
std::vector<Trace::Row> samples_of(const Trace& trace) {
  const Resource resource = trace.has.cpu ? Resource::kCpu : Resource::kMemory;
  std::vector<Trace::Row> samples = trace.rows;
  std::erase_if(samples, [&](const Trace::Row& row) { return is_gap(row.usage[resource]); });
  return samples;
}

std::unexpected<Error> mixed_series(size_t line, std::string_view sign) {
  return fail("line {}: {}; {}; --name-column none reads all as one", line, sign, kHowToPart);
}

/// Series that were pasted one below another, without names, start again from an earlier time and
/// then fall between each other's samples. `restarts` are the lines at which time went back.
Result<> check_overlap(std::span<const Trace::Row> samples, std::span<const size_t> restarts) {
  if (restarts.empty() || 16 * restarts.size() > samples.size()) return {};
  size_t between = 0;
  for (const auto& [before, row, after] : samples | std::views::adjacent<3>) {
    if (before.at < row.at && row.at < after.at && row.position > after.position) ++between;
  }
  if (between < 8 * restarts.size() || 8 * between < samples.size()) return {};
  return mixed_series(restarts.front(), "time starts again, as if for another series");
}

/// Series that were sorted together, without names, show as bunches of samples at a steady step.
Result<> check_bunches(std::span<const Trace::Row> samples) {
  std::vector<Trace::Row> ends;
  for (const auto& [before, row, after] : samples | std::views::adjacent<3>) {
    if (before.at < row.at && after.at - row.at > 2 * (row.at - before.at)) ends.push_back(row);
  }
  size_t steady = 0;
  for (const auto& [before, end, after] : ends | std::views::adjacent<3>) {
    const Duration step = end.at - before.at;
    if (std::chrono::abs(after.at - end.at - step) <= step / 10) ++steady;
  }
  if (steady < 8 || 6 * steady < samples.size()) return {};
  return mixed_series(ends.front().position, "samples come in bunches, as if of several series");
}

Result<> take_cpu_rates(Trace& trace) {
  std::vector<sources::Stream::Point> totals;
  std::vector<Trace::Row*> rows;
  for (Trace::Row& row : trace.rows) {
    const double total = std::exchange(row.usage.cpu, history::kGap);
    if (is_gap(total) || (!totals.empty() && totals.back().at == row.at)) continue;
    totals.emplace_back(row.at, total);
    rows.push_back(&row);
  }
  const std::vector<sources::Stream::Point> rates = NA_TRY(rates_of(totals));
  for (size_t i = 0; i < rates.size(); ++i)
    rows[i + 1]->usage.cpu = history::usage_or_gap(Resource::kCpu, rates[i].value);
  return {};
}

/// Sorts the rows, and makes sure that they are those of one container.
Result<> finish(Trace& trace, const Layout& layout, const ReadOptions& options,
                Warnings& warnings) {
  std::vector<size_t> restarts;
  for (const auto& [before, row] : trace.rows | std::views::pairwise) {
    if (row.at < before.at) restarts.push_back(row.position);
  }
  std::ranges::stable_sort(trace.rows, {}, &Trace::Row::at);
  if (layout.metric) join_resources(trace);
  set_strays_aside(trace, true, warnings);
  if (!options.names_nothing()) {
    const std::vector<Trace::Row> samples = samples_of(trace);
    NA_TRY(check_overlap(samples, restarts));
    NA_TRY(check_bunches(samples));
  }
  return check_repeats(trace, warnings);
}

void warn_of_empty_columns(const Layout& layout, const std::map<std::string, Trace>& traces,
                           Warnings& warnings) {
  std::vector<std::string> empty;
  for (const Column& column : layout.usage) {
    if (!column.series.empty() && !traces.contains(column.series)) empty.push_back(column.series);
  }
  if (!empty.empty()) warnings.push_back("there are no samples of " + listed(empty));
}

}  // namespace

Result<std::vector<Trace>> parse_usage_csv(std::string_view text, const ReadOptions& options,
                                           Warnings& warnings) {
  const Header header = NA_TRY(find_header(text, options));
  const Layout layout = NA_TRY(within(fmt::format("line {}", header.record.line),
                                      choose_columns(header, options, warnings)));
  RowReader reader(header, layout, options);
  const std::vector<Instant> times = NA_TRY(reader.read_times());
  const RowNames names = NA_TRY(name_rows(header, layout, times, options, warnings));
  auto by_name = NA_TRY(reader.read_usage(times, names));
  if (by_name.empty()) return fail("no samples below the header");
  if (names.names == std::vector<std::string>{""}) warn_of_empty_columns(layout, by_name, warnings);

  std::vector<Trace> traces;
  for (auto& [name, trace] : by_name) {
    if (by_name.size() > 1) trace.name = name.empty() ? "(no name)" : name;
    NA_TRY(finish(trace, layout, options, warnings));
    if (reader.has_counter(name)) NA_TRY(take_cpu_rates(trace));
    traces.push_back(std::move(trace));
  }
  NA_TRY(check_units(traces, reader.stated(), options, warnings));
  return traces;
}

}  // namespace na::usage_files
