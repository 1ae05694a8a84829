#include "usage_files/times.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>

#include "base/text.h"
#include "usage_files/amounts.h"

namespace na::usage_files {
namespace {

/// Reads one of `formats` from the start of `text`, and moves past it. std::chrono::parse
/// lacks %s, %k and %-d, which --time-format allows, and its %z stops at the colon of +05:30.
bool take(const char*& text, std::initializer_list<const char*> formats, std::tm& fields) {
  return std::ranges::any_of(formats, [&](const char* format) {
    std::tm read = fields;
    const char* end = strptime(text, format, &read);
    // %Y would take the "26" of 26/12/26 for a year.
    if (end == nullptr || read.tm_year < 70 || (*end >= '0' && *end <= '9')) return false;
    fields = read;
    text = end;
    return true;
  });
}

bool take_date(const char*& text, DateOrder order, std::tm& fields) {
  if (take(text,
           {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%d.%m.%y", "%d %b %Y", "%d-%b-%Y",
            "%d-%b-%y", "%b %d, %Y", "%b %d %Y", "%a, %d %b %Y", "%a, %b %d, %Y", "%a %b %d %Y"},
           fields))
    return true;
  if (order == DateOrder::kDayFirst)
    return take(text, {"%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"}, fields);
  return order == DateOrder::kMonthFirst &&
         take(text, {"%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"}, fields);
}

/// `rest` is what follows the seconds: a fraction and a zone, or less.
std::optional<Instant> instant_of(const std::tm& fields, std::string_view rest) {
  std::string_view fraction;
  if (rest.starts_with('.') || rest.starts_with(','))
    fraction = rest.substr(0, rest.find_first_not_of("0123456789", 1));
  std::string_view zone = trim(rest.substr(fraction.size()));
  for (const std::string_view name : {"utc", "gmt", "z"}) {
    if (lower_case(zone).starts_with(name)) zone.remove_prefix(name.size());
  }
  if (zone.ends_with(" UTC")) zone.remove_suffix(4);
  const auto at = parse_rfc3339(
      fmt::format("{}-{}-{}T{}:{}:{}.{} {}", fields.tm_year + 1900L, fields.tm_mon + 1,
                  fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec,
                  fraction.size() > 1 ? fraction.substr(1) : "0", zone.empty() ? "Z" : zone));
  return at ? std::optional(*at - fields.tm_gmtoff * 1s) : std::nullopt;
}

std::optional<Instant> parse_date(const std::string& text, DateOrder order) {
  std::tm fields{};
  const char* next = text.c_str();
  if (!take_date(next, order, fields)) return std::nullopt;
  next += std::min(std::string_view(next).find_first_not_of("Tt ,@"), std::strlen(next));
  if (*next != '\0' &&
      !take(next, {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H.%M.%S"}, fields))
    return std::nullopt;
  return instant_of(fields, next);
}

std::optional<Instant> parse_by_format(const std::string& text, const std::string& format) {
  std::tm fields{};
  const char* next = text.c_str();
  return take(next, {format.c_str()}, fields) ? instant_of(fields, next) : std::nullopt;
}

std::optional<double> as_number(std::string_view text, char mark) {
  const char own_mark = decimal_mark_of(text);
  const auto number = parse_written_number(text, own_mark != 0 ? own_mark : mark);
  return number ? std::optional(*number) : std::nullopt;
}

/// From 1998 to 2099.
bool may_be_day_number(double number) { return number > 36'000 && number < 73'000; }

Result<Instant> from_number(double number, std::string_view text, bool day_numbers) {
  const size_t exponent = text.find_first_of("eE");
  if (exponent < 10 && number > 1e8)
    return fail("{} has lost its digits; save the column as a whole number", excerpt(text));
  constexpr double kSpreadsheetEpoch = 25'569;
  if (day_numbers && may_be_day_number(number))
    return from_unix_seconds(std::round((number - kSpreadsheetEpoch) * seconds(kDay)));
  if (const auto at = from_unix_time(number)) return *at;
  return fail("{} is not Unix time", excerpt(text));
}

}  // namespace

/// The magnitude tells the unit: as seconds 1e11 is the year 5138, and as milliseconds 1973.
std::optional<Instant> from_unix_time(double number) {
  for (const double per_second : {1.0, 1e3, 1e6, 1e9}) {
    if (number >= 0 && number / per_second < 1e11) return from_unix_seconds(number / per_second);
  }
  return std::nullopt;
}

DateOrder date_order_of(std::string_view text) {
  if (text.find_first_of("/-") > 2) return DateOrder::kUnknown;
  const bool day_first = parse_date(std::string(text), DateOrder::kDayFirst).has_value();
  const bool month_first = parse_date(std::string(text), DateOrder::kMonthFirst).has_value();
  if (day_first == month_first) return DateOrder::kUnknown;
  return day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

bool are_day_numbers(std::span<const std::string> times, char mark) {
  size_t in_range = 0;
  bool has_fraction = false;
  for (const std::string& time : times) {
    const double number = as_number(time, mark).value_or(0);
    if (!may_be_day_number(number)) continue;
    ++in_range;
    has_fraction = has_fraction || number != std::floor(number);
  }
  return has_fraction && 2 * in_range > times.size();
}

Result<> check_not_compact_dates(std::span<const std::string> times) {
  if (times.empty()) return {};
  const size_t digits = times.front().size();
  if (digits < 8 || digits > 14 || digits % 2 != 0) return {};
  const std::string format = std::string("%Y%m%d%H%M%S").substr(0, digits - 2);
  const auto is_date = [&](const std::string& time) {
    return time.size() == digits && time.starts_with("20") && parse_integer(time) &&
           parse_by_format(time, format);
  };
  if (!std::ranges::all_of(times, is_date)) return {};
  return fail("{} may be a date or Unix time; give --time-format {} or --time-format %s",
              excerpt(times.front()), format);
}

Result<Instant> parse_written_time(std::string_view text, const TimeStyle& style) {
  if (trim(text).empty()) return fail("it is empty; remove rows of totals, units or notes");
  if (!style.format.empty()) {
    const auto at = parse_by_format(std::string(text), style.format);
    if (at >= Instant() && unix_seconds(*at) < 1e11) return *at;
    return fail(
        "{} does not suit --time-format {}, which must give the year, month and day, and may stop "
        "before a fraction of a second",
        excerpt(text), excerpt(style.format));
  }
  if (const auto number = as_number(text, style.mark))
    return from_number(*number, text, style.day_numbers);
  const auto at = parse_date(std::string(text), style.order);
  if (at >= Instant()) return *at;
  if (style.order == DateOrder::kUnknown && parse_date(std::string(text), DateOrder::kDayFirst)) {
    return fail(
        "{} may begin with the day or the month; say which, as in --time-format '%d/%m/%Y %H:%M'",
        excerpt(text));
  }
  return fail(
      "{} is neither Unix time nor a date such as 2026-01-02 15:04:05+01:00; give its form, as in "
      "--time-format '%d/%b/%Y:%H:%M:%S', or another --time-column",
      excerpt(text));
}

}  // namespace na::usage_files
