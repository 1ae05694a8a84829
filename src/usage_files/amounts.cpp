#include "usage_files/amounts.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "history/frame.h"

namespace na::usage_files {
namespace {

using model::Resource;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// The number that begins `text`, with its separators and exponent.
std::string_view number_in(std::string_view text) {
  size_t end = std::min(text.find_first_not_of("+-0123456789.,' "), text.size());
  const std::string_view rest = text.substr(end);
  if (rest.size() > 1 && (rest[0] == 'e' || rest[0] == 'E') &&
      (is_digit(rest[1]) || rest[1] == '+' || rest[1] == '-')) {
    end += std::min(rest.find_first_not_of("0123456789", 2), rest.size());
  }
  return trim(text.substr(0, end));
}

/// Without the marks between groups of digits; nothing if they are not in the right places.
std::optional<std::string> ungrouped(std::string_view whole) {
  const size_t first = whole.find_first_of(".,' ");
  if (first == std::string_view::npos) return std::string(whole);
  const std::vector<std::string_view> groups = split(whole, whole[first]);
  std::string digits(groups.front());
  if (digits.empty() || digits.starts_with('0') || digits.size() > 4) return std::nullopt;
  for (size_t i = 1; i < groups.size(); ++i) {
    const bool lakh = groups[i].size() == 2 && i + 1 < groups.size();
    if (groups[i].size() != 3 && !lakh) return std::nullopt;
    digits += groups[i];
  }
  return digits;
}

std::optional<double> cpu_unit(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 16> kUnits{{{"core", 1e3},
                                                                        {"cpu", 1e3},
                                                                        {"vcpu", 1e3},
                                                                        {"%", 10},
                                                                        {"percent", 10},
                                                                        {"m", 1},
                                                                        {"mcore", 1},
                                                                        {"mcpu", 1},
                                                                        {"milli", 1},
                                                                        {"millicore", 1},
                                                                        {"u", 1e-3},
                                                                        {"µ", 1e-3},
                                                                        {"microcore", 1e-3},
                                                                        {"n", 1e-6},
                                                                        {"nano", 1e-6},
                                                                        {"nanocore", 1e-6}}};
  if (unit.size() > 1 && unit.ends_with('s')) unit.remove_suffix(1);
  const auto* found = std::ranges::find(kUnits, unit, [](const auto& one) { return one.first; });
  return found == kUnits.end() ? std::nullopt : std::optional(found->second);
}

std::optional<double> memory_unit(std::string_view written, std::string_view unit) {
  if (unit == "b" || unit == "byte" || unit == "bytes") return 1;
  // Kubernetes writes some sizes in thousandths of a byte.
  if (written == "m") return 1e-3;
  const size_t power = std::string_view("kmgtp").find(unit.front());
  if (unit.size() > 2 && unit.ends_with('s')) unit.remove_suffix(1);
  for (const auto& [name, suffix] : {std::pair{"kilobyte megabyte gigabyte terabyte", "?b"},
                                     {"kibibyte mebibyte gibibyte tebibyte", "?ib"}}) {
    if (std::ranges::contains(split(name, ' '), unit)) unit = suffix;
  }
  unit.remove_prefix(1);
  // SI writes "kB"; the tools that write "KB" mean 1024.
  const bool binary = unit == "i" || unit == "ib" || written == "KB";
  if (power == std::string_view::npos || !(binary || unit.empty() || unit == "b"))
    return std::nullopt;
  return std::pow(binary ? 1024.0 : 1000.0, static_cast<double>(power + 1));
}

}  // namespace

char decimal_mark_of(std::string_view text) {
  const std::string_view number = number_in(text);
  const size_t last = number.find_last_of(".,");
  if (last == std::string_view::npos) return 0;
  const char mark = number[last];
  const size_t first = number.find_first_of(".,");
  if (first == last) return ungrouped(number) && last <= 3 && is_digit(number.back()) ? '\0' : mark;
  if (number[first] != mark) return mark;
  if (!ungrouped(number)) return 0;
  return mark == '.' ? ',' : '.';
}

Result<double> parse_written_number(std::string_view text, char mark) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (const auto plain = parse_double(text); plain && mark != ',') return *plain;
  if (mark == 0 && std::ranges::count(text, ',') == 1) {
    return fail("the comma in {} may mark decimals or thousands; save it with a decimal point",
                excerpt(text));
  }
  const size_t point = std::min(text.find(mark == ',' ? ',' : '.'), text.size());
  std::optional<std::string> plain = ungrouped(text.substr(0, point));
  if (plain && point < text.size()) (*plain += '.') += text.substr(point + 1);
  if (const auto number = plain.and_then(parse_double)) return *number;
  if (mark != 0 && text.contains(mark == ',' ? '.' : ','))
    return fail("{} does not suit the decimal mark \"{}\" of earlier lines", excerpt(text), mark);
  return fail("{} is not a number", excerpt(text));
}

Result<double> unit_size(Resource resource, std::string_view unit) {
  if (unit.empty()) return amounts_per_unit(resource);
  const std::string lower = lower_case(unit);
  const bool is_cpu = resource == Resource::kCpu;
  if (const auto size = is_cpu ? cpu_unit(lower) : memory_unit(unit, lower)) return *size;
  return fail("the unit {} cannot be turned into {}", excerpt(unit),
              is_cpu ? "cores; use cores, m, n or %" : "bytes; use B, MB, MiB or the like");
}

bool has_unit(std::string_view text) {
  const std::string_view number = number_in(text);
  return std::ranges::any_of(number, is_digit) && number.size() < text.size();
}

Result<double> parse_amount(Resource resource, std::string_view text, double column_unit,
                            char mark) {
  constexpr std::array<std::string_view, 11> kMissing{
      "", "-", "na", "n/a", "#n/a", "null", "none", "nan", "inf", "+inf", "undefined"};
  const std::string_view number = number_in(text);
  if (!std::ranges::any_of(number, is_digit)) {
    if (std::ranges::contains(kMissing, lower_case(text)) || lower_case(text) == "-inf")
      return history::kGap;
    return fail("{} is not a number or a quantity such as 250m or 512Mi", excerpt(text));
  }
  const double value = NA_TRY(parse_written_number(number, mark));
  const std::string_view unit = trim(text.substr(number.size()));
  const double size =
      unit.empty() ? column_unit : NA_TRY(within(excerpt(text), unit_size(resource, unit)));
  if (resource == Resource::kMemory && unit == "m" && value > 0 && value < 1e6)
    return fail("the m of {} is a thousandth of a byte; write Mi or M", excerpt(text));
  // By way of cores, so that 257m and 0.257 are the very same number.
  const double per_unit = amounts_per_unit(resource);
  const double amount =
      size < per_unit ? value / std::round(per_unit / size) * per_unit : value * size;
  return value == 0 ? 0 : history::usage_or_gap(resource, amount);
}

}  // namespace na::usage_files
