#include "api/core/runtime.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "api/core/containers.h"
#include "api/core/memory_options.h"
#include "base/text.h"

namespace na::api {
namespace {

using model::Amount;

/// Splits "512MiB" into 512 and "MiB"; the number is 0 if there is none or it is absurd.
std::pair<Amount, std::string_view> number_and_unit(std::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const Amount number = parse_integer(text.substr(0, digits)).value_or(0);
  return {number < model::kLargestAmount ? number : 0, text.substr(digits)};
}

Amount times_power_of_1024(Amount number, size_t power) {
  return number < (model::kLargestAmount >> (10 * power)) ? number << (10 * power) : 0;
}

Amount go_max_procs(std::string_view text) {
  const auto [number, unit] = number_and_unit(text);
  return unit.empty() ? number : 0;
}

Amount go_mem_limit(std::string_view text) {
  constexpr std::array<std::string_view, 5> kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  const auto [number, unit] = number_and_unit(text);
  const auto* found = std::ranges::find(kUnits, unit.empty() ? "B" : unit);
  return found == kUnits.end() ? 0 : times_power_of_1024(number, found - kUnits.begin());
}

/// Whether a variable of this name may hold a heap size or a runtime's options.
bool may_hold_options(std::string_view name) {
  const std::string lower = lower_case(name);
  return std::ranges::any_of(
      std::array{"java", "jvm", "jdk", "opt", "arg", "flag", "heap", "xmx", "xms", "mem"},
      [&](const char* part) { return lower.contains(part); });
}

/// As `$(NAME)`, which Kubernetes expands, or as a shell would write it.
std::array<std::string, 3> references_to(std::string_view name) {
  return {fmt::format("$({})", name), fmt::format("${{{}}}", name), fmt::format("${}", name)};
}

std::string expanded(std::string text, const std::vector<json::View>& variables) {
  constexpr size_t kLongest = 1U << 16U;
  for (const json::View variable : variables | std::views::reverse) {
    if (!text.contains('$')) break;
    if (variable["valueFrom"]) continue;
    const std::string_view value = variable["value"].text();
    for (const std::string& reference : references_to(variable["name"].text())) {
      for (size_t at = text.find(reference); at != std::string::npos && text.size() < kLongest;
           at = text.find(reference, at + value.size()))
        text.replace(at, reference.size(), value);
    }
  }
  return text;
}

/// `options` has the command line, and the values of variables that may hold options.
void add_indirect(json::View variable, std::string_view options, model::Runtime& runtime) {
  const json::View from = variable["valueFrom"];
  const std::string_view name = variable["name"].text();
  const bool from_size = from["resourceFieldRef"]["resource"].text().ends_with(".memory");
  if (from_size || name == kGoVariables.memory) runtime.heap_percent = 100;
  if (from["resourceFieldRef"]) return;
  const auto in_options = [&](const std::string& reference) { return options.contains(reference); };
  if (may_hold_options(name) ||
      (from["configMapKeyRef"] && std::ranges::any_of(references_to(name), in_options)))
    runtime.heap_unknown = true;
}

/// A variable that we do not know, yet whose name and value look like a heap's or a cache's.
bool is_unknown_size(std::string_view name, std::string_view value) {
  const std::string lower = lower_case(name);
  const auto [number, unit] = number_and_unit(value);
  if (name == kGoVariables.memory || (!lower.contains("heap") && !lower.contains("mem")) ||
      number == 0 || unit.empty() || unit.size() > 3 ||
      !std::string_view("kKmMgG").contains(unit[0]) || unit == "ms")
    return false;
  model::Runtime read;
  add_memory_options(fmt::format("{}={}", name, value), read);
  return read == model::Runtime();
}

/// `-m` is a size only for memcached, which an image's entrypoint may start.
std::string with_long_options(std::string options, std::string_view image) {
  if (!image.contains("memcached") && !options.contains("memcached ")) return options;
  options.insert(0, " ");
  for (size_t at = options.find(" -m"); at != std::string::npos; at = options.find(" -m", at))
    options.replace(at, 3, " --memory-limit=");
  return options;
}

/// `options` is the command line, followed by `NAME=value` for each variable.
bool is_jvm(const std::string& options) {
  const std::string padded = ' ' + options;
  return std::ranges::any_of(
      std::array{" java ", "/java ", "-Xmx", "-Xms", "-XX:", " JAVA_TOOL_OPTIONS=", " JAVA_OPTS=",
                 " JDK_JAVA_OPTIONS=", " _JAVA_OPTIONS="},
      [&](const char* sign) { return padded.contains(sign); });
}

/// What is written to these counts against the container's limit.
Amount volumes_in_memory(json::View container, json::View volumes) {
  Amount total = 0;
  for (const json::View volume : volumes.items()) {
    if (volume["emptyDir"]["medium"].text() != "Memory") continue;
    const auto mounts_it = [&](json::View mount) {
      return mount["name"].text() == volume["name"].text();
    };
    if (std::ranges::none_of(container["volumeMounts"].items(), mounts_it)) continue;
    total += decode_amount(model::Resource::kMemory, volume["emptyDir"]["sizeLimit"]).value_or(0);
    total = std::min(total, model::kLargestAmount);
  }
  return total;
}

}  // namespace

std::optional<size_t> find_variable(json::View container, std::string_view name) {
  const std::vector<json::View> variables = container["env"].items();
  for (size_t i = variables.size(); i-- > 0;) {
    if (variables[i]["name"].text() == name) return i;
  }
  return std::nullopt;
}

model::Runtime decode_runtime(json::View container, json::View volumes) {
  std::string command;
  for (const char* list : {"command", "args"}) {
    for (const json::View word : container[list].items()) command.append(word.text()) += ' ';
  }

  model::Runtime runtime{.heap_unknown = !container["envFrom"].items().empty()};
  const std::vector<json::View> variables = container["env"].items();
  std::string options = command;
  for (const json::View variable : variables) {
    const std::string_view name = variable["name"].text();
    const std::string_view value = variable["value"].text();
    if (name == kGoVariables.cpu) runtime.go.cpu = go_max_procs(value);
    if (name == kGoVariables.memory) runtime.go.memory = go_mem_limit(value);
    if (name == kGoVariables.memory && value.contains('$'))
      runtime.reserved = go_mem_limit(expanded(std::string(value), variables));
    if (is_unknown_size(name, value)) runtime.heap_unknown = true;
    if (!variable["valueFrom"]) options.append(name).append("=").append(value) += ' ';
    if (value.contains('$') && may_hold_options(name)) command.append(value) += ' ';
  }
  for (const json::View variable : variables) {
    if (variable["valueFrom"]) add_indirect(variable, command, runtime);
  }
  runtime.jvm = is_jvm(options);
  add_memory_options(
      with_long_options(expanded(std::move(options), variables), container["image"].text()),
      runtime);
  // Then its image sets the heap, or else it is a quarter of the limit.
  if (runtime.jvm && !runtime.has_promised_memory()) runtime.heap_unknown = true;
  runtime.reserved += volumes_in_memory(container, volumes);
  return runtime;
}

}  // namespace na::api
