#pragma once

#include <string_view>

#include "base/result.h"
#include "model/resource.h"

// Numbers and units, as people and their programs write them.
namespace na::usage_files {

/// The decimal mark that this number shows its file to use: '.', ',', or 0 if it does not tell.
char decimal_mark_of(std::string_view text);

/// `mark` is the file's decimal mark, or 0 if no number in it tells.
Result<double> parse_written_number(std::string_view text, char mark);

/// Millicores or bytes in one of this unit. No unit means cores or bytes.
Result<double> unit_size(model::Resource resource, std::string_view unit);

/// Whether the cell is a number with a unit of its own.
bool has_unit(std::string_view text);

/// Millicores, bytes, or a gap. A unit in the cell takes the place of its column's.
Result<double> parse_amount(model::Resource resource, std::string_view text, double column_unit,
                            char mark);

}  // namespace na::usage_files
