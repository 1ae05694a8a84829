#include "base/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "base/text.h"

namespace na {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr __int128_t kNanosPerUnit = 1'000'000'000;
constexpr __int128_t kMostNanos = kLargest * kNanosPerUnit;
constexpr std::array<std::string_view, 7> kBinary{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::string_view kDecimal = "num kMGTPE";  // From 10^-9, in steps of a thousand.

/// digits x 10^tens x 2^twos.
struct Scaled {
  __int128_t digits = 0;
  std::int64_t tens = 0;
  std::int64_t twos = 0;
};

std::optional<Scaled> parse_decimal(std::string_view text) {
  if (std::ranges::count(text, '.') > 1 || text.empty() || text == ".") return std::nullopt;
  Scaled number;
  bool in_fraction = false;
  bool dropped = false;
  for (const char c : text) {
    if (c == '.') {
      in_fraction = true;
    } else if (number.digits <= kLargest) {  // More would overflow when shifted by "Ei".
      number.digits = number.digits * 10 + (c - '0');
      if (in_fraction) --number.tens;
    } else {
      dropped = dropped || c != '0';
      if (!in_fraction) ++number.tens;
    }
  }
  if (dropped) ++number.digits;
  return number;
}

std::optional<Scaled> apply_suffix(Scaled number, std::string_view suffix) {
  if (suffix.empty()) return number;
  if (const size_t place = kDecimal.find(suffix.front());
      suffix.size() == 1 && place != std::string_view::npos && suffix.front() != ' ') {
    number.tens += 3 * static_cast<std::int64_t>(place) - 9;
    return number;
  }
  if (const auto* binary = std::ranges::find(kBinary, suffix); binary != kBinary.end()) {
    number.twos = 10 * (binary - kBinary.begin());
    return number;
  }
  if (!suffix.starts_with('e') && !suffix.starts_with('E')) return std::nullopt;
  const auto exponent = parse_integer(suffix.substr(suffix.substr(1).starts_with('+') ? 2 : 1));
  if (!exponent) return std::nullopt;
  // The sum is what may be capped: a long run of digits can cancel a large exponent.
  number.tens = static_cast<std::int64_t>(
      std::clamp<__int128_t>(__int128_t{number.tens} + *exponent, -1000, 1000));
  return number;
}

__int128_t divide_up(__int128_t value, __int128_t by) {
  return value / by + (value % by > 0 ? 1 : 0);
}

__int128_t to_nanos(Scaled number) {
  __int128_t nanos = number.digits << number.twos;
  for (std::int64_t tens = number.tens + 9; tens < 0; ++tens) nanos = divide_up(nanos, 10);
  for (std::int64_t tens = number.tens + 9; tens > 0 && nanos < kMostNanos; --tens) nanos *= 10;
  return std::min(nanos, kMostNanos);
}

std::int64_t saturate(__int128_t value) {
  return static_cast<std::int64_t>(std::clamp<__int128_t>(value, -kLargest, kLargest));
}

}  // namespace

Result<Quantity> Quantity::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view rest = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const std::string_view digits(rest.begin(), std::ranges::find_if(rest, [](char c) {
                                  return (c < '0' || c > '9') && c != '.';
                                }));
  const auto number = parse_decimal(digits).and_then(
      [&](Scaled decimal) { return apply_suffix(decimal, rest.substr(digits.size())); });
  if (!number) return fail("{} is not a quantity such as 250m or 512Mi", excerpt(text));
  return Quantity(negative ? -to_nanos(*number) : to_nanos(*number));
}

std::int64_t Quantity::micro() const { return saturate(divide_up(nanos_, 1000)); }
std::int64_t Quantity::milli() const { return saturate(divide_up(nanos_, 1'000'000)); }
std::int64_t Quantity::whole() const { return saturate(divide_up(nanos_, kNanosPerUnit)); }

std::string format_milli(std::int64_t milli) {
  return milli % 1000 == 0 ? fmt::format("{}", milli / 1000) : fmt::format("{}m", milli);
}

std::string format_binary(std::int64_t bytes) {
  size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0; bytes /= 1024) ++unit;
  return fmt::format("{}{}", bytes, kBinary.at(unit));
}

}  // namespace na
