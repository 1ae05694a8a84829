#include "api/codec/codec.h"
#include "json/value.h"

namespace na::api {
namespace {

template <class T>
json::Value written(const T& value) {
  return value;
}
json::Value written(Duration duration) { return format_duration(duration); }
json::Value written(Instant at) { return format_rfc3339(at); }
json::Value written(Quantity quantity) {
  constexpr std::int64_t kMebi = 1 << 20;
  const bool is_memory = quantity.whole() >= kMebi && quantity.whole() % kMebi == 0;
  return is_memory ? format_binary(quantity.whole()) : format_milli(quantity.milli());
}

class Encoder final : public Fields {
 public:
  static json::Value run(const Describe& describe) {
    Encoder encoder;
    describe(encoder);
    return std::move(encoder.object_);
  }

  void value(const Field& field, Slot slot) override {
    std::visit(Overloaded{[&]<class T>(std::optional<T>* from) {
                            if (*from) object_[field.name] = written(**from);
                          },
                          [&](auto* from) {
                            if (!from->empty()) object_[field.name] = *from;
                          }},
               slot);
  }

 protected:
  void structs(const Field& field, Arity arity, size_t count, const Walk& walk) override {
    for (size_t i = 0; i < count; ++i) {
      json::Value& place = arity == Arity::kList ? object_[field.name][i] : object_[field.name];
      place = run([&](Fields& inner) { walk(inner, i); });
    }
  }

 private:
  json::Value object_ = json::Value::object();
};

}  // namespace

std::string encode_fields(const Describe& describe) { return json::dump(Encoder::run(describe)); }

}  // namespace na::api
