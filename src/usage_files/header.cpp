#include "usage_files/header.h"

#include <algorithm>

#include "base/text.h"
#include "usage_files/headings.h"
#include "usage_files/times.h"

namespace na::usage_files {
namespace {

constexpr size_t kMostTitleRows = 30;

/// Lower is better; nothing for a column that is not about time.
std::optional<int> rank_as_time(const Heading& heading) {
  if (heading.is("timestamp")) return 0;
  if (heading.is("datetime") || heading.is("date")) return 1;
  if (heading.is("time") || heading.is("ts")) return 2;
  const bool other = heading.has({"cpu", "range", "zone"});
  if (!other && heading.has({"timestamp", "time", "date", "datetime", "epoch"})) return 3;
  return std::nullopt;
}

std::optional<size_t> time_by_heading(const Record& record, const std::string& chosen) {
  std::optional<std::pair<int, size_t>> best;
  for (size_t i = 0; i < record.cells.size(); ++i) {
    if (!chosen.empty() && lower_case(record.cells[i]) == lower_case(trim(chosen))) return i;
    const auto rank = chosen.empty() ? rank_as_time(Heading(record.cells[i])) : std::nullopt;
    if (rank && (!best || *rank < best->first)) best = {*rank, i};
  }
  return best ? std::optional(best->second) : std::nullopt;
}

std::optional<Instant> time_of(std::string_view text, const ReadOptions& options) {
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    if (const auto at = parse_written_time(text, {options.time_format, order})) return *at;
  }
  return std::nullopt;
}

/// The columns with a recent time below their heading. Dates count before numbers, as a gibibyte is
/// a Unix time too.
std::vector<size_t> times_by_content(const Record& record, Records rows,
                                     const ReadOptions& options) {
  constexpr Instant kEarliest(1'000'000'000s);
  constexpr Instant kLatest(4'000'000'000s);
  const Record below = rows.next().value_or(Record{});
  std::vector<size_t> dates;
  std::vector<size_t> numbers;
  for (size_t i = 0; i < std::min(record.cells.size(), below.cells.size()); ++i) {
    const std::string& heading = record.cells[i];
    if (time_of(heading, options) && !heading.empty()) return {};
    const auto at = time_of(below.cells[i], options);
    if (at < kEarliest || at > kLatest || Heading(heading).has({"cpu", "memory", "mem", "value"}))
      continue;
    (parse_double(below.cells[i]) ? numbers : dates).push_back(i);
  }
  return dates.empty() ? numbers : dates;
}

Header header_of(const Record& record, size_t time, const Records& rows) {
  Header header{record, time, std::nullopt, rows};
  if (!Heading(record.cells[time]).is("date")) return header;
  for (size_t i = 0; i < record.cells.size(); ++i) {
    if (Heading(record.cells[i]).is("time")) header.time_of_day = i;
  }
  return header;
}

/// Calls `visit` with each of the first records that has several cells, under each separator.
void for_each_head(std::string_view text, const auto& visit) {
  constexpr size_t kLongestHead = 1U << 20U;
  constexpr std::string_view kSeparators = ",;\t|";
  // As `kubectl top` prints it.
  const bool aligned =
      text.substr(0, kLongestHead).find_first_of(kSeparators) == std::string_view::npos;
  for (const char separator : aligned ? " " : kSeparators) {
    Records head(text.substr(0, kLongestHead), separator);
    Records rows(text, separator);
    for (size_t row = 0; row < kMostTitleRows && head.next(); ++row) {
      const Record record = *rows.next();
      if (record.cells.size() > 1) visit(record, rows);
    }
  }
}

/// For a file in which no heading says "time".
Result<Header> header_by_content(std::string_view text, const ReadOptions& options) {
  std::optional<Header> widest;
  std::vector<std::string> headings;
  for_each_head(text, [&](const Record& record, const Records& rows) {
    if (widest && record.cells.size() <= widest->record.cells.size()) return;
    const std::vector<size_t> found = times_by_content(record, rows, options);
    if (found.empty()) return;
    widest = header_of(record, found.front(), rows);
    headings.clear();
    for (const size_t i : found) headings.push_back(record.cells[i]);
  });
  if (headings.size() == 1) return *widest;
  if (widest) {
    return fail("line {}: {} columns may be the time: {}; choose one with --time-column",
                widest->record.line, headings.size(), listed(headings));
  }
  return fail(
      "no header names a time column; give --time-column, or begin the file with "
      "timestamp,cpu,memory");
}

}  // namespace

std::string Header::time_in(const Record& row) const {
  std::string text(row.cell(time));
  if (time_of_day) (text += ' ') += row.cell(*time_of_day);
  return text;
}

std::optional<Record> Header::next_row(Records& from) const {
  std::optional<Record> row = from.next();
  while (row && (row->cells == record.cells ||
                 (row->cells.front().starts_with('#') && row->cells.front() != "#N/A")))
    row = from.next();
  return row;
}

bool has_time_below(const Header& header, const ReadOptions& options) {
  const auto row = Records(header.rows).next();
  return row && row->cells.size() > 1 &&
         (time_of(row->cell(header.time), options) || time_of(header.time_in(*row), options));
}

Result<Header> find_header(std::string_view text, const ReadOptions& options) {
  std::optional<Header> likeliest;
  const auto rank = [&](const Header& header) {
    return std::pair(has_time_below(header, options), header.record.cells.size());
  };
  for_each_head(text, [&](const Record& record, const Records& rows) {
    const auto time = time_by_heading(record, options.time_column);
    if (!time) return;
    Header header = header_of(record, *time, rows);
    if (!likeliest || rank(header) > rank(*likeliest)) likeliest = std::move(header);
  });
  if (likeliest) return *likeliest;
  if (options.time_column.empty()) return header_by_content(text, options);
  return fail("--time-column: no header has a column {}", excerpt(options.time_column));
}

}  // namespace na::usage_files
