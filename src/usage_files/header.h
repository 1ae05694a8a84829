#pragma once

#include <optional>

#include "usage_files/read_options.h"
#include "usage_files/table.h"

// Where a table begins, and which of its columns holds the time.
namespace na::usage_files {

/// Four years of minutes.
inline constexpr size_t kMostRows = 2'200'000;

struct Header {
  Record record;
  size_t time = 0;
  std::optional<size_t> time_of_day;  ///< Where the date has a column of its own.
  Records rows;                       ///< Those below it.

  bool is_time(size_t column) const { return column == time || column == time_of_day; }
  std::string time_in(const Record& row) const;

  /// The next of `from`, a copy of `rows`. It passes over comments, and over the header where files
  /// were joined.
  std::optional<Record> next_row(Records& from) const;
};

/// Finds the separator too, and passes over title rows. `text` must outlive the result.
Result<Header> find_header(std::string_view text, const ReadOptions& options);

/// A title may mention a time too, but no time stands below it.
bool has_time_below(const Header& header, const ReadOptions& options);

}  // namespace na::usage_files
