#include "engine/print.h"

#include <ranges>

#include <boost/pfr.hpp>
#include <fmt/format.h>

namespace na::engine {
namespace {

/// Writes "path.to.field: value". It finds the fields by itself, so none can be left out.
class Printer {
 public:
  template <class T>
  static std::string text_of(const T& value) {
    Printer printer;
    printer.print(value);
    return std::move(printer.text_);
  }

  // For classes that list their own members.
  void operator()(const auto&... members) {
    int index = 0;
    (field(std::to_string(index++), members), ...);
  }

 private:
  void line(const auto& value) { text_ += fmt::format("{}: {}\n", path_, value); }

  void field(std::string_view name, const auto& value) {
    const size_t length = path_.size();
    path_.append(length == 0 ? "" : ".").append(name);
    print(value);
    path_.resize(length);
  }

  void print(std::string_view text) {
    if (!text.empty()) line(text);
  }
  void print(const std::string& text) { print(std::string_view(text)); }
  void print(Duration length) {
    if (length != 0s) line(fmt::format("{}ms", length.count()));
  }
  void print(Instant at) { print(at.time_since_epoch()); }
  void print(const model::WorkloadKind& kind) { line(kind.qualified_name()); }
  void print(const model::LabelSet& labels) {
    for (const auto& [key, value] : labels.entries()) field(key, value);
  }
  /// It points into a pod that is printed too.
  void print(const model::Container* container) { line(container->name); }
  /// Nothing in the engine reads it.
  void print(const std::shared_ptr<const model::Scheduling>& /*scheduling*/) {}
  void print(const sizing::EventHistory& events) { events.list_fields(*this); }
  void print(const sizing::CutWatch& cuts) { cuts.list_fields(*this); }
  void print(sizing::OomKills kills) { kills.archive(*this); }

  template <class T>
  void print(const T& value) {
    if constexpr (requires { name_of(value); }) {
      line(name_of(value));
    } else if constexpr (std::is_enum_v<T>) {
      print(static_cast<int>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
      if (value != T()) line(value);
    } else if constexpr (requires { *value; }) {
      if (!value) return;
      line("set");
      print(*value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      for (const auto& [key, item] : value) field(key, item);
    } else if constexpr (std::ranges::range<T>) {
      if (!value.empty()) line(fmt::format("{} items", value.size()));
      for (size_t index = 0; const auto& item : value) field(std::to_string(index++), item);
    } else {
      boost::pfr::for_each_field_with_name(
          value, [this](std::string_view name, const auto& member) { this->field(name, member); });
    }
  }

  std::string path_;
  std::string text_;
};

}  // namespace

std::string to_text(const Snapshot& snapshot) { return Printer::text_of(snapshot); }
std::string to_text(const Decision& decision) { return Printer::text_of(decision); }

}  // namespace na::engine
