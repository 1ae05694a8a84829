#include "sources/prometheus/promql.h"

#include <algorithm>
#include <cctype>
#include <ranges>

#include <fmt/ranges.h>

#include "base/text.h"

namespace na::sources {
namespace {

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// "" is the pod's own cgroup, and "POD" its pause container.
std::string container_matchers(const Dialect& dialect) {
  std::string matchers = fmt::format(R"({0}!="",{0}!="POD")", label_name(dialect.container));
  for (const auto& [name, value] : dialect.matchers) matchers += ',' + equals(name, value);
  return matchers;
}

std::string selector_of(const std::string& ns, std::span<const std::string> pod_patterns,
                        const Dialect& dialect) {
  return fmt::format("{{{},{},{}}}", equals(dialect.ns, ns), matches_any(dialect.pod, pod_patterns),
                     container_matchers(dialect));
}

std::string containers_of(model::Resource resource, const std::string& ns,
                          std::span<const std::string> pod_patterns, const Dialect& dialect) {
  return std::string(kUsageMetrics[resource]) + selector_of(ns, pod_patterns, dialect);
}

}  // namespace

std::vector<std::string> cluster_labels(const Dialect& dialect) {
  std::vector<std::string> labels{dialect.cluster};
  for (const char* usual :
       {"cluster_name", "k8s_cluster", "k8s_cluster_name", "kubernetes_cluster"}) {
    if (usual != dialect.cluster) labels.emplace_back(usual);
  }
  return labels;
}

bool is_label_name(std::string_view name) {
  const auto is_allowed = [](char c) {
    return is_word_character(c) || std::string_view("./-:").contains(c) || (c & 0x80) != 0;
  };
  return !name.empty() && std::ranges::all_of(name, is_allowed) && printable(name) == name &&
         (name.front() < '0' || name.front() > '9');
}

std::string label_name(const std::string& name) {
  return std::ranges::all_of(name, is_word_character) ? name : string_literal(name);
}

std::string equals(const std::string& label, std::string_view value) {
  return fmt::format("{}={}", label_name(label), string_literal(value));
}

std::string matches_any(const std::string& label, std::span<const std::string> patterns) {
  return fmt::format("{}=~{}", label_name(label),
                     string_literal(fmt::format("{}", fmt::join(patterns, "|"))));
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view(R"(\.+*?()|[]{}^$)").contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

std::vector<std::string> literal_patterns(const std::set<std::string>& names) {
  return names | std::views::transform(literal_pattern) | std::ranges::to<std::vector>();
}

std::string pod_name_pattern(const model::Target& target) {
  std::string name = literal_pattern(target.name);
  // What comes before a generated name's five random characters is cut to this length.
  constexpr std::int64_t kLongestPrefix = 58;
  const std::int64_t left_for_hash = kLongestPrefix - std::ssize(target.name) - 1;
  // Template hashes have no vowels, which tells `api`'s pods from those of a DaemonSet `api-agent`.
  constexpr std::string_view kHash = "[0-9b-df-hj-np-tv-xz]";
  if (target.kind.traits().pods_through != model::kReplicaSet.name)
    return name + std::string(target.kind.traits().pod_name_suffix);
  if (left_for_hash < 0 || left_for_hash > 10)
    return fmt::format("{}-{}{{5,10}}-[0-9a-z]{{5}}", name, kHash);
  return fmt::format("{0}-({1}{{5,10}}-|{1}{{{2}}})[0-9a-z]{{5}}", name, kHash, left_for_hash);
}

std::string usage_query(model::Resource resource, const std::string& ns,
                        std::span<const std::string> pod_patterns, Duration window,
                        const Dialect& dialect) {
  // A range function, unlike a bare selector, does not echo a dead container for five minutes.
  // Taking the maximum afterwards collapses duplicate scrapes and overlapping restarts.
  std::vector<std::string> clusters = cluster_labels(dialect);
  std::ranges::transform(clusters, clusters.begin(), label_name);
  return fmt::format("max by ({},{},{}) ({}({}[{}]))", fmt::join(clusters, ","),
                     label_name(dialect.pod), label_name(dialect.container),
                     resource == model::Resource::kCpu ? "rate" : "max_over_time",
                     containers_of(resource, ns, pod_patterns, dialect), format_duration(window));
}

std::string unreclaimable_query(const std::string& ns, std::span<const std::string> pod_patterns,
                                Duration window, const Dialect& dialect) {
  // The working set less its active file pages keeps shared memory and the kernel's, which RSS
  // leaves out. That is as of the step, so the peak of RSS covers the time in between. Without the
  // active pages, mapped files stand in for shared memory. Without either there is no answer.
  return fmt::format(
      "max by ({1},{2}) (label_replace("
      "container_memory_working_set_bytes{0} - container_memory_total_active_file_bytes{0}, "
      R"("at_step","1","","") or max_over_time(container_memory_rss{0}[{3}]) + )"
      "(0 * container_memory_total_active_file_bytes{0} or container_memory_mapped_file{0}))",
      selector_of(ns, pod_patterns, dialect), label_name(dialect.pod),
      label_name(dialect.container), format_duration(window));
}

std::string pressure_query(const std::string& ns, std::span<const std::string> pod_patterns,
                           Duration window, const Dialect& dialect) {
  return fmt::format(
      "max by ({1},{2},of) ("
      "label_replace(rate(container_cpu_cfs_throttled_periods_total{0}[{3}]) / "
      R"(rate(container_cpu_cfs_periods_total{0}[{3}]) > 0,"of","throttled","","") or )"
      R"(label_replace(rate(container_pressure_cpu_waiting_seconds_total{0}[{3}]) > 0,"of","cpu","","") or )"
      R"(label_replace(rate(container_pressure_memory_waiting_seconds_total{0}[{3}]) > 0,"of","memory","","")))",
      selector_of(ns, pod_patterns, dialect), label_name(dialect.pod),
      label_name(dialect.container), format_duration(window));
}

std::string sample_time_query(model::Resource resource, const std::string& ns,
                              std::span<const std::string> pod_patterns, const Dialect& dialect) {
  return fmt::format("max by ({},{}) (timestamp({}))", label_name(dialect.pod),
                     label_name(dialect.container),
                     containers_of(resource, ns, pod_patterns, dialect));
}

std::string raw_samples_query(model::Resource resource, const std::string& ns,
                              std::span<const std::string> pod_patterns, Duration window,
                              const Dialect& dialect) {
  return fmt::format("{}[{}]", containers_of(resource, ns, pod_patterns, dialect),
                     format_duration(window));
}

std::string all_containers(std::string_view metric, const Dialect& dialect) {
  return fmt::format("{}{{{}}}", metric, container_matchers(dialect));
}

}  // namespace na::sources
