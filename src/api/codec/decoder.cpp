#include <algorithm>

#include <fmt/ranges.h>

#include "api/codec/codec.h"
#include "base/text.h"

namespace na::api {
namespace {

Result<std::string> read_text(const Field& field, json::View value) {
  if (!value.is_string()) return fail("must be a string");
  if (!field.choices.empty() && !std::ranges::contains(field.choices, value.text())) {
    return fail("{} is not one of {}", excerpt(value.text()), fmt::join(field.choices, ", "));
  }
  if (field.required && value.text().empty()) return fail("must not be empty");
  return value.string();
}

template <class Number>
Result<Number> read_number(const Field& field, std::optional<Number> number) {
  if (!number) return fail("must be a {}number", std::is_integral_v<Number> ? "whole " : "");
  if (static_cast<double>(*number) < field.min) return fail("must be at least {}", field.min);
  if (static_cast<double>(*number) > field.max) return fail("must be at most {}", field.max);
  return *number;
}

Result<Duration> read_duration(const Field& field, json::View value) {
  const Duration duration =
      NA_TRY(parse_duration(value.is_string() ? value.string() : value.dump()));
  const auto shown = [](double limit) {
    return format_duration(from_unix_seconds(limit).time_since_epoch());
  };
  if (seconds(duration) < field.min) return fail("must be at least {}", shown(field.min));
  if (seconds(duration) > field.max) return fail("must be at most {}", shown(field.max));
  return duration;
}

Result<Quantity> read_quantity(json::View value) {
  const Quantity quantity =
      NA_TRY(Quantity::parse(value.is_string() ? value.string() : value.dump()));
  if (quantity.negative()) return fail("must not be negative");
  return quantity;
}

Result<bool> read_flag(json::View value) {
  if (!value.boolean()) return fail("must be true or false");
  return *value.boolean();
}

Result<Labels> read_labels(json::View value) {
  if (!value.is_object()) return fail("must be a map");
  Labels labels;
  for (const auto& [key, text] : value.members()) {
    labels.emplace(key, NA_TRY(within(printable(key), read_text({}, text))));
  }
  return labels;
}

Result<std::vector<std::string>> read_texts(const Field& field, json::View value) {
  if (!value.is_array()) return fail("must be a list");
  std::vector<std::string> texts;
  for (const json::View item : value.items()) texts.push_back(NA_TRY(read_text(field, item)));
  return texts;
}

/// Templates often write an unset duration or quantity as "".
bool is_left_blank(const Field& field, json::View value, Slot slot) {
  return !field.required && value.is_string() && value.text().empty() &&
         (std::holds_alternative<std::optional<Duration>*>(slot) ||
          std::holds_alternative<std::optional<Quantity>*>(slot));
}

Result<> read(const Field& field, json::View value, Slot slot) {
  if (is_left_blank(field, value, slot)) return {};
  const auto store = [](auto* to, auto result) {
    return result.transform([&](auto& parsed) { *to = std::move(parsed); });
  };
  return std::visit(
      Overloaded{
          [&](std::string* to) { return store(to, read_text(field, value)); },
          [&](std::optional<bool>* to) { return store(to, read_flag(value)); },
          [&](std::optional<std::int64_t>* to) {
            return store(to, read_number(field, value.integer()));
          },
          [&](std::optional<double>* to) { return store(to, read_number(field, value.number())); },
          [&](std::optional<Duration>* to) { return store(to, read_duration(field, value)); },
          [&](std::optional<Instant>* to) { return store(to, parse_rfc3339(value.text())); },
          [&](std::optional<Quantity>* to) { return store(to, read_quantity(value)); },
          [&](Labels* to) { return store(to, read_labels(value)); },
          [&](std::vector<std::string>* to) { return store(to, read_texts(field, value)); }},
      slot);
}

/// Keeps the first error. Unknown fields are errors too: the API server prunes them, but in a file
/// one is a misspelling.
class Decoder final : public Fields {
 public:
  static Result<> run(json::View object, std::string path, const Describe& describe) {
    if (!object.is_object())
      return fail("{}: {}", path, object ? "must be an object" : "is required");
    Decoder decoder(object, std::move(path));
    describe(decoder);
    for (const auto& [name, value] : object.members()) {
      if (!std::ranges::contains(decoder.known_, name)) {
        decoder.note(fail("{}.{}: is not a known field", decoder.path_, printable(name)));
      }
    }
    return decoder.outcome_;
  }

  void value(const Field& field, Slot slot) override {
    if (const json::View found = look_up(field))
      note(within(path_to(field), read(field, found, slot)));
  }

 protected:
  void structs(const Field& field, Arity arity, size_t /*count*/, const Walk& walk) override {
    const json::View found = look_up(field);
    if (!found) return;
    const bool is_list = arity == Arity::kList;
    if (is_list && !found.is_array()) note(fail("{}: must be a list", path_to(field)));
    const std::vector<json::View> items = is_list ? found.items() : std::vector{found};
    for (size_t i = 0; i < items.size() && outcome_; ++i) {
      note(run(items[i], path_to(field) + (is_list ? fmt::format("[{}]", i) : ""),
               [&](Fields& inner) { walk(inner, i); }));
    }
  }

 private:
  Decoder(json::View object, std::string path) : object_(object), path_(std::move(path)) {}

  std::string path_to(const Field& field) const { return fmt::format("{}.{}", path_, field.name); }

  json::View look_up(const Field& field) {
    known_.push_back(field.name);
    const json::View found = object_[field.name];
    if (!found && field.required) note(fail("{}: is required", path_to(field)));
    return found;
  }

  void note(Result<> result) {
    if (outcome_) outcome_ = std::move(result);
  }

  json::View object_;
  std::string path_;
  std::vector<std::string_view> known_;
  Result<> outcome_;
};

}  // namespace

Result<> decode_fields(json::View object, const std::string& path, const Describe& describe) {
  return Decoder::run(object, path, describe);
}

}  // namespace na::api
