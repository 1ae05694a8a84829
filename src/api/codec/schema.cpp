#include <cmath>

#include "api/codec/codec.h"
#include "json/value.h"

namespace na::api {
namespace {

// Both take an empty string, which stands for an absent field.
constexpr std::string_view kDurationPattern =
    R"(^(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|ms|s|m|h|d|w))+)?$)";
constexpr std::string_view kQuantityPattern =
    R"(^(\+?([0-9]+\.?[0-9]*|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?)?$)";

json::Value text_schema(const Field& field) {
  json::Value schema{{"type", "string"}};
  for (const std::string_view choice : field.choices) schema["enum"].push_back(choice);
  if (field.required && field.choices.empty()) schema["minLength"] = 1;
  return schema;
}

json::Value number_schema(const Field& field, std::string_view type) {
  json::Value schema{{"type", type}};
  if (std::isfinite(field.min)) schema["minimum"] = field.min;
  if (std::isfinite(field.max)) schema["maximum"] = field.max;
  return schema;
}

json::Value schema_for(const Field& field, Slot slot) {
  using json::Value;
  return std::visit(
      Overloaded{[&](std::string*) { return text_schema(field); },
                 [](std::optional<bool>*) { return Value{{"type", "boolean"}}; },
                 [&](std::optional<std::int64_t>*) { return number_schema(field, "integer"); },
                 [&](std::optional<double>*) { return number_schema(field, "number"); },
                 [](std::optional<Duration>*) {
                   return Value{{"type", "string"}, {"pattern", kDurationPattern}};
                 },
                 [](std::optional<Instant>*) {
                   return Value{{"type", "string"}, {"format", "date-time"}};
                 },
                 [](std::optional<Quantity>*) {
                   return Value{{"x-kubernetes-int-or-string", true},
                                {"pattern", kQuantityPattern}};
                 },
                 [](Labels*) {
                   return Value{{"type", "object"}, {"additionalProperties", text_schema({})}};
                 },
                 [&](std::vector<std::string>*) {
                   return Value{{"type", "array"}, {"items", text_schema(field)}};
                 }},
      slot);
}

class SchemaWriter final : public Fields {
 public:
  static json::Value run(const Describe& describe) {
    SchemaWriter writer;
    describe(writer);
    return std::move(writer.schema_);
  }

  void value(const Field& field, Slot slot) override { add(field, schema_for(field, slot)); }

 protected:
  void structs(const Field& field, Arity arity, size_t /*count*/, const Walk& walk) override {
    const json::Value object = run([&](Fields& inner) { walk(inner, 0); });
    add(field, arity == Arity::kList ? json::Value{{"type", "array"}, {"items", object}} : object);
  }

 private:
  void add(const Field& field, const json::Value& schema) {
    if (field.required) schema_["required"].push_back(field.name);
    json::Value& property = schema_["properties"][field.name];
    property["description"] = field.doc;
    property.update(schema);
  }

  json::Value schema_{{"type", "object"}};
};

}  // namespace

std::string schema_of_fields(const Describe& describe) {
  return json::dump(SchemaWriter::run(describe));
}

}  // namespace na::api
