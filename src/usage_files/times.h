#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "base/time.h"

// Times, as people and their programs write them.
namespace na::usage_files {

enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };

/// The order that a date such as 25/12/2026 shows its file to use.
DateOrder date_order_of(std::string_view text);

/// How one file writes its times.
struct TimeStyle {
  std::string format;  ///< For strptime. If it is set, no other form is read.
  DateOrder order = DateOrder::kUnknown;
  char mark = 0;             ///< The decimal mark, if known.
  bool day_numbers = false;  ///< Numbers near 46,000 count a spreadsheet's days, not seconds.
};

/// Whether a file that begins with these times has a spreadsheet's day numbers. One time cannot
/// tell, as midnight is a whole number.
bool are_day_numbers(std::span<const std::string> times, char mark);

/// Fails if these are all dates such as 202601021504, which would pass for Unix time.
Result<> check_not_compact_dates(std::span<const std::string> times);

/// In seconds, or in thousandths, millionths or billionths of one.
std::optional<Instant> from_unix_time(double number);

/// Unix time in any unit, a spreadsheet's day number, or a date. Without a zone it is UTC.
Result<Instant> parse_written_time(std::string_view text, const TimeStyle& style);

}  // namespace na::usage_files
