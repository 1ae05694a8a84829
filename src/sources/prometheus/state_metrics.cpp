#include "sources/prometheus/state_metrics.h"

#include <algorithm>
#include <ranges>

#include <fmt/ranges.h>

#include "base/text.h"

namespace na::sources {
namespace {

using Names = std::vector<std::string>;

/// The names that a label may have. Of those that a series has, the first counts.
Names aliases(const std::string& usual, const std::string& in_dialect, const Names& renamed) {
  Names names{"exported_" + usual, usual};
  if (in_dialect != usual) names.append_range(Names{"exported_" + in_dialect, in_dialect});
  for (const std::string& name : renamed) {
    if (name != in_dialect) names.push_back(name);
  }
  return names;
}

Names namespace_labels(const Dialect& dialect) {
  return aliases("namespace", dialect.ns, {"kubernetes_namespace", "k8s_namespace_name"});
}

Names pod_labels(const Dialect& dialect) {
  return aliases("pod", dialect.pod, {"pod_name", "kubernetes_pod_name", "k8s_pod_name"});
}

Names container_labels(const Dialect& dialect) {
  return aliases("container", dialect.container,
                 {"container_name", "kubernetes_container_name", "k8s_container_name"});
}

std::string first_present(const Stream& stream, const Names& names) {
  const auto found =
      std::ranges::find_if(names, [&](const auto& name) { return stream.labels.contains(name); });
  return found == names.end() ? "" : *found;
}

/// The other matchers, such as a job, may describe cAdvisor's series and not these.
Names cluster_matchers(const Dialect& dialect) {
  const auto cluster = dialect.matchers.find(dialect.cluster);
  if (cluster == dialect.matchers.end()) return {};
  return {equals(cluster->first, cluster->second)};
}

std::string status_metric(model::Role role, std::string_view suffix) {
  return fmt::format("kube_pod_{}container_status_{}", role == model::Role::kApp ? "" : "init_",
                     suffix);
}

}  // namespace

std::string restarts_metric(model::Role role) { return status_metric(role, "restarts_total"); }

std::string termination_reason_metric(model::Role role) {
  return status_metric(role, "last_terminated_reason");
}

std::string state_metric(std::string_view metric, const Dialect& dialect) {
  return fmt::format("{}{{{}}}", metric, fmt::join(cluster_matchers(dialect), ","));
}

std::string state_query(std::string_view metric, const std::string& ns, std::string_view matchers,
                        Duration window, const Dialect& dialect) {
  Names common = cluster_matchers(dialect);
  if (!matchers.empty()) common.emplace_back(matchers);
  Names selections;
  for (const std::string& label : namespace_labels(dialect)) {
    common.push_back(equals(label, ns));
    selections.push_back(fmt::format("max_over_time({}{{{}}}[{}])", metric, fmt::join(common, ","),
                                     format_duration(window)));
    common.back() = equals(label, "");
  }
  std::set<std::string> kept{"replicaset", "job_name", "owner_kind", "owner_name", "reason"};
  kept.insert_range(pod_labels(dialect));
  kept.insert_range(container_labels(dialect));
  kept.insert_range(dialect.matchers | std::views::keys);
  return fmt::format("max by ({}) ({})", fmt::join(kept | std::views::transform(label_name), ","),
                     fmt::join(selections, " or "));
}

std::string pod_label_of(const Stream& stream, const Dialect& dialect) {
  return first_present(stream, pod_labels(dialect));
}

PodContainer subject_of(const Stream& stream, const Dialect& dialect) {
  return {stream.label(pod_label_of(stream, dialect)),
          stream.label(first_present(stream, container_labels(dialect)))};
}

}  // namespace na::sources
