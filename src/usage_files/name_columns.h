#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "usage_files/columns.h"

// Which series each row of a table belongs to.
namespace na::usage_files {

inline constexpr size_t kMostSeries = 10'000;

/// Whether a heading such as "pod_name" says that its column names a series.
bool is_name_heading(std::string_view heading);

struct RowNames {
  std::vector<std::string> names;  ///< Such as "shop/api-1/app". One empty name if rows have none.
  std::vector<std::uint32_t> of_row;  ///< An index into `names` for each row.
};

/// A column names series if --name-column or its heading says so, or if its values take turns in
/// time, each at a steady step. `times` has one for each row below the header.
Result<RowNames> name_rows(const Header& header, const Layout& layout,
                           std::span<const Instant> times, const ReadOptions& options,
                           Warnings& warnings);

}  // namespace na::usage_files
