#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <shared_mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <boost/container/set.hpp>
#include <boost/unordered/unordered_node_map.hpp>

#include "base/packed.h"
#include "kube/store.h"
#include "model/workload.h"

namespace na::cluster {

/// Every pod of a cluster, packed to about 300 bytes, with the indexes and sums that spare anyone
/// from going through them all. Readers get copies, and may be on any thread.
class PodStore final : public kube::Store {
 public:
  using Pointer = std::shared_ptr<const model::Pod>;
  using Amounts = model::PerResource<model::Amount>;

  /// The requests that pods hold on a node.
  struct Load {
    Amounts all;
    Amounts of_daemons;
    Amounts leaving;     ///< Of pods that are being deleted.
    Instant evicted_at;  ///< The last time that its kubelet evicted a pod for memory.
  };

  /// A pod that the watch has just shown to be OOM-killed, evicted or restarted, or to
  /// have stopped being Ready after a resize.
  struct Kill {
    std::string ns;
    std::string pod;
    std::optional<model::WorkloadName> controller;
    model::LabelSet labels;
  };

  /// An owner of pods.
  struct Controller {
    std::string uid;
    model::WorkloadName name;
  };

  /// How long new and deleted pods are remembered: above a controller's longest back-off.
  static constexpr Duration kRemembersFor = 20min;

  explicit PodStore(std::function<model::Pod(json::View)> decode) : decode_(std::move(decode)) {}

  // These leave out `Pod::scheduling`.
  Pointer find(const std::string& ns, std::string_view name) const;
  std::vector<Pointer> owned_by(const std::string& ns, const std::string& owner_uid) const;

  std::vector<Pointer> without_owner(const std::string& ns) const;
  /// Those that have all of these labels.
  std::vector<Pointer> selected(const std::string& ns, const model::LabelSet& selector) const;
  model::LabelSet labels_of(const std::string& ns, std::string_view pod) const;
  /// Nothing unless it has pods.
  std::optional<model::WorkloadName> controller_with(const std::string& ns,
                                                     const std::string& uid) const;
  /// All that `has_any_of` is true of.
  std::vector<Controller> controllers_in(const std::string& ns) const;
  /// The last few of an owner's that were deleted after an OOM kill or an eviction, which a tick
  /// might otherwise never see.
  std::vector<Pointer> killed_and_gone(const std::string& owner_uid) const;
  std::vector<Pointer> killed_and_gone(const std::string& ns,
                                       const model::LabelSet& selector) const;
  /// Those count too.
  bool has_any_of(const std::string& ns, const std::string& owner_uid) const;

  /// The uptime when the watch last showed a new pod of this owner; 0 if it has not lately.
  /// Pods without an owner count under the name of their namespace.
  Duration last_new_pod_at(const std::string& owner_uid) const;
  /// Those that have `Pod::scheduling`, in order of namespace and name.
  std::vector<Pointer> with_scheduling() const;
  /// The namespace and name of each that has a start-up boost.
  std::set<std::pair<std::string, std::string>> boosted() const;
  /// In order. `except` is in order of name too.
  std::vector<std::string> names_beginning(const std::string& ns, std::string_view prefix,
                                           std::span<const Pointer> except = {}) const;
  std::vector<std::string> namespaces() const;
  /// `visit` must not call the store.
  void for_each_in(const std::string& ns,
                   const std::function<void(const model::Pod&)>& visit) const;
  model::NamespaceUsage namespace_usage(const std::string& ns) const;
  /// Pods of the DaemonSet `without` count as gone.
  Load load_on(const std::string& node, const std::string& without) const;

  /// Those since the last call, so that they need not wait for a tick. If nobody asks, as on a
  /// replica that does not lead, only so many are kept; a tick finds every kill in any case.
  std::vector<Kill> take_kills() const;

  void begin_list() override;
  void end_list() override;
  void put(json::View object) override;
  void erase(json::View object) override;

 private:
  /// Ordered by the name at the start of its bytes, which no update changes.
  struct Entry {
    mutable Packed<model::Pod> pod;
    // These are kept once, as keys of the indexes, and not in each pod. Null for none.
    mutable const std::string* node = nullptr;
    mutable const std::string* owner_uid = nullptr;
    mutable const model::LabelSet* labels = nullptr;

    model::Pod unpack() const;
    std::string_view name() const;
    auto operator<=>(const Entry& other) const { return name() <=> other.name(); }
    auto operator<=>(std::string_view other) const { return name() <=> other; }
  };
  /// Its nodes take 64 bytes, and those of std::set 80.
  using Entries = boost::container::set<Entry, std::less<>>;

  struct Owned {
    Packed<model::WorkloadName> by;
    std::vector<const Entry*> pods;
  };

  struct Namespace {
    Entries pods;
    std::unordered_map<std::string, Owned> by_owner;
    /// How many pods have each set. Replicas mostly have the same.
    std::map<model::LabelSet, std::int64_t> label_sets;
    model::NamespaceUsage namespace_usage;
  };

  struct Node {
    Amounts held;
    Amounts leaving;
    std::vector<std::pair<std::uint64_t, Amounts>> daemons;  ///< With a hash of each one's owner.
    std::int64_t pods = 0;
    Instant evicted_at;
  };

  /// A pod that was deleted after a kill.
  struct Gone {
    std::string ns;
    model::LabelSet labels;
    std::optional<model::WorkloadName> controller;
    Pointer pod;
    Duration at{};
  };

  void note_new_pod(const std::string& owner_uid);
  /// Call while it is still in the indexes.
  void note_gone(const std::string& ns, const Namespace& within, const Entry& entry,
                 model::Pod pod);
  std::vector<Pointer> pods_where(const std::string& ns,
                                  const std::function<bool(const Entry&)>& wanted) const;
  static void set_labels(Namespace& within, const Entry& entry,
                         std::optional<model::LabelSet> labels);
  /// A `sign` of -1 takes the pod out of the sums and indexes again.
  void count(Namespace& within, const Entry& entry, const model::Pod& pod, std::int64_t sign);
  /// Returns the node's name as the index keeps it.
  const std::string* count_on_node(const model::Pod& pod, std::int64_t sign);
  Entries::iterator remove(const std::string& ns, Namespace& within,
                           const Entries::iterator& entry);

  std::function<model::Pod(json::View)> decode_;
  mutable std::shared_mutex mutex_;
  std::map<std::string, Namespace> namespaces_;
  boost::unordered_node_map<std::string, Node> nodes_;
  std::map<std::pair<std::string, std::string>, Pointer> with_scheduling_;
  std::set<std::pair<std::string, std::string>> boosted_;
  /// The uptime of each owner's latest new pod, by a hash of its UID.
  std::unordered_map<std::uint64_t, Duration> new_pod_at_;
  std::multimap<std::string, Gone> gone_;  ///< By the owner's UID, oldest first.
  mutable std::vector<Kill> kills_;
  size_t sweep_at_ = 0;
  /// While a list replaces an earlier one, the pods that it has had so far.
  std::optional<std::vector<const Entry*>> listed_;
};

}  // namespace na::cluster
