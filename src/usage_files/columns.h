#pragma once

#include <optional>
#include <string>
#include <vector>

#include "usage_files/header.h"

// Which cells of a table hold usage.
namespace na::usage_files {

/// One resource of one series, or of each series that the rows name.
struct Column {
  size_t index = 0;
  model::Resource resource{};
  std::optional<double> unit;  ///< In millicores or bytes, if a flag or the heading says.
  std::string series;          ///< Set where there is a column for each series.
  std::string metric;          ///< With `Layout::metric`, the rows that it is read from.
  bool counter = false;        ///< It holds the CPU seconds used so far.
};

struct Layout {
  std::vector<Column> usage;     ///< Never empty; in the order of the file.
  std::optional<size_t> metric;  ///< Says in each row what its one value measures.
  std::optional<size_t> unit;    ///< Says in each row what unit its one value has.

  bool uses(size_t column) const;
};

/// An error lists the candidates, and the flag that chooses among them.
Result<Layout> choose_columns(const Header& header, const ReadOptions& options, Warnings& warnings);

}  // namespace na::usage_files
