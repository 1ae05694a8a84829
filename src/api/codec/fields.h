#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/enum_names.h"
#include "base/quantity.h"
#include "base/time.h"

namespace na::api {

/// What is said once about a field, for its decoding, its schema and its line in the reference.
struct Field {
  std::string_view name;
  std::string_view doc;
  bool required = false;
  /// Inclusive; durations count in seconds.
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::span<const std::string_view> choices;
};

using Labels = std::map<std::string, std::string>;

/// Where a field's value is kept. Empty strings and collections stand for absent fields.
using Slot = std::variant<std::string*, std::optional<bool>*, std::optional<std::int64_t>*,
                          std::optional<double>*, std::optional<Duration>*, std::optional<Instant>*,
                          std::optional<Quantity>*, Labels*, std::vector<std::string>*>;

/// A walk over a struct's fields. Each API struct has one `describe(Fields&, T&)`, and decoding,
/// encoding and the schema are three such walks, so they cannot disagree.
class Fields {
 public:
  virtual ~Fields() = default;

  virtual void value(const Field& field, Slot slot) = 0;

  /// A string that is one of these names, kept as its enumerator.
  template <class Enum, size_t Count>
  void choice(Field field, const std::array<EnumName<Enum>, Count>& table,
              std::optional<Enum>& slot) {
    const auto names = names_in(table);
    field.choices = names;
    std::string name(slot ? name_in(table, *slot) : "");
    value(field, &name);
    if (const std::optional<Enum> named = value_in(table, name)) slot = named;
  }

  /// For a member that has no way to be absent: its zero stands for that.
  template <class T>
  void plain(const Field& field, T& member) {
    std::optional<T> slot = member == T{} ? std::nullopt : std::optional(member);
    value(field, &slot);
    member = slot.value_or(T{});
  }

  template <class T>
  void object(const Field& field, std::optional<T>& slot) {
    structs(field, Arity::kOne, slot ? 1 : 0, [&](Fields& inner, size_t /*index*/) {
      describe(inner, slot ? *slot : slot.emplace());
    });
  }

  template <class T>
  void list(const Field& field, std::vector<T>& slot) {
    structs(field, Arity::kList, slot.size(), [&](Fields& inner, size_t index) {
      describe(inner, index < slot.size() ? slot[index] : slot.emplace_back());
    });
  }

 protected:
  enum class Arity : std::uint8_t { kOne, kList };
  /// Walks the struct at an index, creating it if it is the next one.
  using Walk = std::function<void(Fields&, size_t)>;

  virtual void structs(const Field& field, Arity arity, size_t count, const Walk& walk) = 0;
};

using Describe = std::function<void(Fields&)>;

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace na::api
