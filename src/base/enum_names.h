#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace na {

/// What users call an enumerator. A table of these gives no meaning to the enum's order.
template <class Enum>
struct EnumName {
  Enum value;
  std::string_view name;
};

/// Empty for a value that the table lacks.
template <class Enum, size_t Count>
constexpr std::string_view name_in(const std::array<EnumName<Enum>, Count>& table, Enum value) {
  const auto* found = std::ranges::find(table, value, &EnumName<Enum>::value);
  return found == table.end() ? "" : found->name;
}

template <class Enum, size_t Count>
constexpr std::optional<Enum> value_in(const std::array<EnumName<Enum>, Count>& table,
                                       std::string_view name) {
  const auto* found = std::ranges::find(table, name, &EnumName<Enum>::name);
  return found == table.end() ? std::nullopt : std::optional(found->value);
}

template <class Enum, size_t Count>
constexpr std::array<std::string_view, Count> names_in(
    const std::array<EnumName<Enum>, Count>& table) {
  std::array<std::string_view, Count> names;
  std::ranges::transform(table, names.begin(), &EnumName<Enum>::name);
  return names;
}

}  // namespace na
