#pragma once

#include <list>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "api/crd/autoscaler.h"
#include "api/crd/pause.h"
#include "base/packed.h"
#include "cluster/pod_store.h"
#include "kube/informer.h"
#include "model/workload.h"

namespace na::cluster {

inline constexpr kube::Kind kAutoscalers{"/apis/autoscaling.plural.sh/v1alpha1",
                                         "neuralautoscalers"};

inline constexpr kube::Kind kPauses{kAutoscalers.group_path, "neuralautoscalerpauses"};
inline constexpr kube::Kind kNamespacePauses{kAutoscalers.group_path,
                                             "neuralautoscalernamespacepauses"};
inline constexpr kube::Kind kPolicies{kAutoscalers.group_path, "neuralautoscalerpolicies"};

inline constexpr kube::Kind kHpas{"/apis/autoscaling/v2", "horizontalpodautoscalers"};

/// For a known kind.
kube::Kind api_kind(const model::WorkloadKind& kind);

using Workloads = kube::Informer<Packed<model::Workload>>;

/// Where a kind of object is served.
struct ApiResource {
  std::string group_path;
  std::string plural;

  /// From "GROUP/VERSION/PLURAL".
  static Result<ApiResource> parse(std::string_view text);
  /// It refers to this.
  kube::Kind kind() const { return {group_path, plural}; }
};

enum class Stops : std::uint8_t { kEverything, kCuts };

/// The objects of a cluster that bear on sizes.
class Cluster {
 public:
  Cluster();

  /// Lets the walk over owners go on through objects of a custom kind. Call it before `watch`.
  void add_owner_resource(ApiResource resource);
  /// For a command, after `load`: adds such a kind and lists it.
  Result<> load_owner_resource(kube::Client& client, ApiResource resource, const std::string& ns);

  /// For the operator: keeps them up to date from now on.
  void watch(kube::Client& client);

  /// For a command: lists them once, in these namespaces or else in all. Only pods and workloads
  /// are a must; it returns the other kinds that the user may not list.
  Result<std::set<std::string>> load(kube::Client& client,
                                     const std::vector<std::string>& namespaces);

  /// Nothing may be decided before this is true: a half-read cache looks like missing pods.
  bool synced() const;

  /// The first kind whose watch is silent or failing, if any is.
  std::optional<std::string_view> stale_kind() const;

  /// Whether this autoscaler still exists with the same spec.
  bool is_current(const api::Autoscaler& autoscaler) const;

  /// Of both kinds, expired ones too.
  std::vector<std::shared_ptr<const api::Pause>> all_pauses() const;
  /// Those in force that stop everything, or else those that stop only cuts.
  std::vector<std::shared_ptr<const api::Pause>> pauses_of(Stops stops) const;
  /// Null if no pause of everything covers this pod, which is given by its owners and labels.
  std::shared_ptr<const api::Pause> pause_of(std::string_view ns,
                                             std::span<const model::WorkloadName> owners,
                                             const model::LabelSet& labels) const;
  /// Null if none covers this workload, or any of its pods by their labels.
  std::shared_ptr<const api::Pause> pause_of(const model::Target& target,
                                             Stops stops = Stops::kEverything) const;

  /// Nothing for a node that is not known. Pods of the DaemonSet `without` count as gone.
  std::optional<model::NodeRoom> host(const std::string& node,
                                      const std::string& without = "") const;
  model::NodeRoom host(const model::Node& node, const std::string& without = "") const;

  /// Nothing if there is none, and for a kind that is not watched.
  std::optional<model::Workload> workload(const std::string& ns,
                                          const model::WorkloadName& name) const;
  std::vector<model::LimitRange> limit_ranges(const std::string& ns) const;
  /// Those that count pods of this class.
  std::vector<model::Quota> quotas(const std::string& ns, const std::string& priority_class) const;

  /// A cache for each known kind that has a template.
  const std::map<model::WorkloadKind, Workloads>& workloads() const { return workloads_; }

  kube::Informer<api::Autoscaler> autoscalers;
  kube::Informer<api::Pause> pauses;
  kube::Informer<api::Pause> namespace_pauses;
  kube::Informer<model::Pod, PodStore> pods;
  kube::Informer<model::Node> nodes;
  kube::Informer<model::Hpa> hpas;
  kube::Informer<model::Vpa> vpas;

 private:
  struct CustomOwner {
    model::WorkloadKind kind;
    Packed<model::Workload> workload;
  };
  struct CustomOwners {
    explicit CustomOwners(ApiResource served);

    ApiResource resource;
    kube::Informer<CustomOwner> informer;
  };

  void for_each_kind(this auto& self, const auto& visit);

  std::map<model::WorkloadKind, Workloads> workloads_;
  std::list<CustomOwners> custom_owners_;
  kube::Informer<model::LimitRange> limit_ranges_;
  kube::Informer<model::Quota> quotas_;
};

}  // namespace na::cluster
