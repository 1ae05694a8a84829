#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>

#include <fmt/ranges.h>

#include "base/enum_names.h"
#include "base/result.h"
#include "base/text.h"
#include "base/time.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace na::cli {

using Action = std::function<Result<>()>;

/// One option. It and Flags keep CLI11's header, which is slow to compile, in one file.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag required() const;
  Flag excludes(Flag other) const;
  Flag needs(Flag other) const;
  Flag from_variable(const std::string& name) const;
  /// Its value may be left out, and is then this.
  Flag implying(const std::string& value) const;

 private:
  CLI::Option* option_;
};

/// The options of one command. A name without dashes is a positional argument.
class Flags {
 public:
  using Store = std::function<Result<>(const std::string&)>;

  explicit Flags(CLI::App& command) : command_(command) {}

  /// If it is repeated the last wins, so that a chart's extra arguments can override its own.
  Flag add(const std::string& name, const std::string& type, const Store& store,
           const std::string& help);
  /// `store` is called for each time that it is given.
  Flag add_repeated(const std::string& name, const std::string& type, const Store& store,
                    const std::string& help);
  Flag add_switch(const std::string& name, bool& into, const std::string& help);
  /// Reads, once the command line is parsed, an option that was added before. Empty if not given.
  std::function<std::string()> text_of(const std::string& name) const;
  /// Ends the help with `notes`, if any, and an example.
  void set_example(const std::string& lines, std::string_view notes = {});

  /// `parse` turns text into a Result.
  Flag add(const std::string& name, const std::string& type, auto& into, auto parse,
           const std::string& help) {
    const auto store = [&into, parse](const std::string& text) {
      return parse(text).transform([&](auto parsed) { into = std::move(parsed); });
    };
    return add(name, type, store, help);
  }

  Flag add_text(const std::string& name, const std::string& type, std::string& into,
                const std::string& help);

 private:
  CLI::App& command_;
};

struct Command {
  std::string name;  ///< "scan", or "model pull".
  std::string summary;
  Action (*define)(Flags&);
};

/// Parses the command line and runs the command. Returns 0, 1 if it failed, or 2 for bad usage.
int run_one_of(std::span<const Command> commands, int argc, const char* const* argv);

/// Writes "error: ..." or "warning: ..." to stderr. The message may hold names from anywhere.
void print_problem(std::string_view kind, std::string_view message);

// Parsers for Flags::add.

inline auto duration_of_at_least(Duration shortest) {
  return [shortest](const std::string& text) -> Result<Duration> {
    const Duration duration = NA_TRY(parse_duration(text));
    if (duration < shortest) return fail("must be at least {}", format_duration(shortest));
    return duration;
  };
}

/// Reads the value that has this name, in any letter case.
template <class Enum, size_t Count>
auto one_of(const std::array<EnumName<Enum>, Count>& table) {
  return [table](const std::string& text) -> Result<Enum> {
    for (const auto& [value, name] : table) {
      if (lower_case(name) == lower_case(text)) return value;
    }
    return fail("{} is not one of {}", excerpt(text), fmt::join(names_in(table), ", "));
  };
}

template <class Number>
auto number_within(Number lowest, Number highest) {
  return [=](const std::string& text) -> Result<Number> {
    const auto number = parse_double(text);
    constexpr bool kWhole = std::is_integral_v<Number>;
    if (number >= lowest && number <= highest && (!kWhole || parse_integer(text)))
      return static_cast<Number>(*number);
    return fail("must be a {}number from {} to {}", kWhole ? "whole " : "", lowest, highest);
  };
}

}  // namespace na::cli
