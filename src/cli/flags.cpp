#include "cli/flags.h"

#include <map>

#include <CLI/CLI.hpp>

namespace na::cli {
namespace {

void store_or_throw(const Flags::Store& store, const std::string& name, const std::string& text) {
  const Result<> stored = store(text);
  if (!stored) throw CLI::ValidationError(name, stored.error().message);
}

/// kubectl runs `kubectl neural-autoscaler` as kubectl-neural_autoscaler.
std::string own_name(std::string_view invoked) {
  return split(invoked, '/').back().starts_with("kubectl-") ? "kubectl neural-autoscaler"
                                                            : "neural-autoscaler";
}

}  // namespace

Flag Flag::required() const { return Flag(option_->required()); }
Flag Flag::excludes(Flag other) const { return Flag(option_->excludes(other.option_)); }
Flag Flag::needs(Flag other) const { return Flag(option_->needs(other.option_)); }
Flag Flag::from_variable(const std::string& name) const { return Flag(option_->envname(name)); }
Flag Flag::implying(const std::string& value) const {
  return Flag(option_->expected(0, 1)->default_str(value));
}

Flag Flags::add(const std::string& name, const std::string& type, const Store& store,
                const std::string& help) {
  CLI::Option* option = command_.add_option_function<std::string>(
      name, std::bind_front(store_or_throw, store, name), help);
  if (name.starts_with('-')) option->take_last();
  return Flag(option->type_name(type));
}

Flag Flags::add_repeated(const std::string& name, const std::string& type, const Store& store,
                         const std::string& help) {
  const auto store_all = [name, store](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) store_or_throw(store, name, text);
  };
  return Flag(command_.add_option_function<std::vector<std::string>>(name, store_all, help)
                  ->allow_extra_args(!name.starts_with('-'))
                  ->type_name(type));
}

Flag Flags::add_text(const std::string& name, const std::string& type, std::string& into,
                     const std::string& help) {
  return add(
      name, type, into, [](const std::string& text) { return Result<std::string>(text); }, help);
}

Flag Flags::add_switch(const std::string& name, bool& into, const std::string& help) {
  return Flag(command_.add_flag(name, into, help)->take_last());
}

std::function<std::string()> Flags::text_of(const std::string& name) const {
  return [option = command_.get_option(name)] {
    return option->results().empty() ? "" : option->results().back();
  };
}

void Flags::set_example(const std::string& lines, std::string_view notes) {
  std::string footer = fmt::format("{}{}Example:", notes, notes.empty() ? "" : "\n\n");
  for (const std::string_view line : split(lines, '\n'))
    footer += fmt::format("\n  neural-autoscaler {}", line);
  command_.footer(footer);
}

void print_problem(std::string_view kind, std::string_view message) {
  fmt::println(stderr, "{}: {}", kind, printable(message, std::string::npos));
}

int run_one_of(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app("Forecasts what each Kubernetes pod is about to need, and resizes it in place.",
               own_name(argv[0]));
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  // An unexpected argument is repeated, and may be the name of any file that a wildcard matched.
  app.failure_message([](const CLI::App* /*command*/, const CLI::Error& error) {
    return printable(error.what(), std::string::npos) + "\nRun with --help for more information.\n";
  });
  Flags(app).set_example("scan -o html > report.html");

  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, summary, define] : commands) {
    CLI::App* command = &app;
    std::vector<CLI::App*> groups;
    for (const std::string_view word : split(name, ' ')) {
      if (command != &app) groups.push_back(command->require_subcommand(1));
      command = command->add_subcommand(std::string(word), summary);
    }
    Flags flags(*command);
    actions[command] = define(flags);
    for (CLI::App* group : groups) group->footer(command->get_footer());
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  const auto chosen =
      std::ranges::find_if(actions, [](const auto& entry) { return entry.first->parsed(); });
  Result<> outcome = chosen->second();
  if (std::fflush(stdout) != 0 && outcome) outcome = fail("cannot write the output");
  if (!outcome) print_problem("error", outcome.error().message);
  return outcome ? 0 : 1;
}

}  // namespace na::cli
