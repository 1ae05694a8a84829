#pragma once

#include <array>
#include <string>
#include <string_view>

namespace na::model {

/// All that the operator knows of one kind of pod owner. Code asks for a trait, never for a kind.
struct KindTraits {
  std::string_view group;  ///< Empty for the core group.
  std::string_view name;
  std::string_view plural;
  std::string_view short_name;  ///< As kubectl has it.

  /// The field of its spec that says how it replaces pods. Empty if it has no rolling update.
  std::string_view update_strategy;
  /// The kind that stands between it and its pods, if one does.
  std::string_view pods_through;
  /// A regular expression for what follows its name in a pod's.
  std::string_view pod_name_suffix;

  bool has_template = false;
  /// A pod's replacement has the same name, and takes over the same work.
  bool stable_names = false;
  /// It keeps one pod on each node, so a replacement has no other node to go to.
  bool one_per_node = false;
  /// Its rolling update stops for good at a pod that is not Ready.
  bool waits_for_unready_pods = false;
  /// People write these, so policies and `scan` cover them.
  bool top_level = false;
  /// Its pods end when their work is done.
  bool runs_to_completion = false;
};

inline constexpr KindTraits kDeployment{.group = "apps",
                                        .name = "Deployment",
                                        .plural = "deployments",
                                        .short_name = "deploy",
                                        .update_strategy = "strategy",
                                        .pods_through = "ReplicaSet",
                                        .has_template = true,
                                        .top_level = true};
inline constexpr KindTraits kStatefulSet{.group = "apps",
                                         .name = "StatefulSet",
                                         .plural = "statefulsets",
                                         .short_name = "sts",
                                         .update_strategy = "updateStrategy",
                                         .pod_name_suffix = "-[0-9]+",
                                         .has_template = true,
                                         .stable_names = true,
                                         .waits_for_unready_pods = true,
                                         .top_level = true};
inline constexpr KindTraits kReplicaSet{.group = "apps",
                                        .name = "ReplicaSet",
                                        .plural = "replicasets",
                                        .short_name = "rs",
                                        .pod_name_suffix = "-[0-9a-z]{5}",
                                        .has_template = true};
inline constexpr KindTraits kDaemonSet{.group = "apps",
                                       .name = "DaemonSet",
                                       .plural = "daemonsets",
                                       .short_name = "ds",
                                       .update_strategy = "updateStrategy",
                                       .pod_name_suffix = "-[0-9a-z]{5}",
                                       .has_template = true,
                                       .one_per_node = true,
                                       .top_level = true};
inline constexpr KindTraits kPod{
    .name = "Pod", .plural = "pods", .short_name = "po", .stable_names = true};

inline constexpr KindTraits kJob{.group = "batch",
                                 .name = "Job",
                                 .plural = "jobs",
                                 .short_name = "job",
                                 .pod_name_suffix = "(-[0-9]+)?-[0-9a-z]{5}",
                                 .has_template = true,
                                 .top_level = true,
                                 .runs_to_completion = true};
inline constexpr KindTraits kCronJob{.group = "batch",
                                     .name = "CronJob",
                                     .plural = "cronjobs",
                                     .short_name = "cj",
                                     .pods_through = "Job",
                                     .pod_name_suffix = "-[0-9]{8,}(-[0-9]+)?-[0-9a-z]{5}",
                                     .has_template = true,
                                     .top_level = true,
                                     .runs_to_completion = true};
/// No object, but all pods with some labels. Its name is those, as `LabelSet::text` gives them.
inline constexpr KindTraits kSelector{.name = "Selector", .short_name = "selector"};

/// Each that has a template is watched.
inline constexpr std::array kKnownKinds{&kDeployment, &kStatefulSet, &kReplicaSet, &kDaemonSet,
                                        &kPod,        &kJob,         &kCronJob,    &kSelector};

/// It is not watched, and so is not among the known kinds.
inline constexpr KindTraits kArgoRollout{.group = "argoproj.io",
                                         .name = "Rollout",
                                         .plural = "rollouts",
                                         .short_name = "ro",
                                         .pods_through = "ReplicaSet"};

/// Null if no known kind has this name.
const KindTraits* find_kind(std::string_view name);

/// A group and a kind: any at all, since anything may own a pod. One that is not known is
/// called custom.
class WorkloadKind {
 public:
  WorkloadKind() = default;
  /// `known` is one of `kKnownKinds`.
  WorkloadKind(const KindTraits& known);
  WorkloadKind(std::string_view group, std::string_view name);

  bool is_known() const { return index_ < kKnownKinds.size(); }
  const KindTraits& traits() const;
  /// Without its group, as an HPA's or a VPA's reference is matched.
  std::string_view name() const;
  std::string_view group() const;
  /// Whether a database's operator makes it. Those derive settings, such as the size of a cache,
  /// from the memory that their resource declares.
  bool is_database() const;
  /// With its group if it is not known, since other projects have kinds of the same names.
  std::string_view qualified_name() const { return is_known() ? name() : other_; }

  auto operator<=>(const WorkloadKind&) const = default;

  /// Within this process only: the index changes with the list.
  void archive(auto& archive) { archive(index_, other_); }

 private:
  std::uint8_t index_ = 0;  ///< In `kKnownKinds`, or just past its end.
  std::string other_;       ///< "Kind.group", if it is not known.
};

/// For a custom kind that someone has typed, perhaps in lower case.
bool is_same_kind(const WorkloadKind& a, const WorkloadKind& b);

}  // namespace na::model
