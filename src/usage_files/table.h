#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Delimited text, as programs and spreadsheets save it.
namespace na::usage_files {

/// UTF-8 without a byte order mark and with "\n" line ends, from UTF-8, UTF-16 or Windows-1252.
Result<std::string> normalise_text(std::string bytes);

struct Record {
  size_t line = 0;                 ///< From 1.
  std::vector<std::string> cells;  ///< Unquoted and trimmed, without empty ones at the end.

  std::string_view cell(size_t index) const {
    return index < cells.size() ? std::string_view(cells[index]) : "";
  }
};

/// Walks through normalised text. A copy remembers its place.
class Records {
 public:
  Records(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  /// Passes over empty records.
  std::optional<Record> next();
  char separator() const { return separator_; }

 private:
  std::string next_cell();

  std::string_view rest_;
  char separator_;
  size_t line_ = 1;
};

}  // namespace na::usage_files
