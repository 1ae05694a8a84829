#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "estimate/replica_stats.h"

namespace na::estimate {

/// A workload's replicas, each under the `stable_hash` of its pod's name.
class ReplicaMap {
 public:
  struct Entry {
    std::uint64_t pod = 0;
    ReplicaStats replica;
  };

  /// Null if there is none.
  auto* find(this auto& self, std::uint64_t pod) {
    const auto found = std::ranges::lower_bound(self.entries_, pod, {}, &Entry::pod);
    return found != self.entries_.end() && found->pod == pod ? &found->replica : nullptr;
  }

  ReplicaStats& add(std::uint64_t pod) {
    // Doubling would waste a quarter of the operator's second largest cost.
    if (entries_.size() == entries_.capacity())
      entries_.reserve(entries_.size() + entries_.size() / 16 + 1);
    return entries_.emplace(std::ranges::lower_bound(entries_, pod, {}, &Entry::pod), pod)->replica;
  }

  void erase_if(const auto& gone) {
    if (std::erase_if(entries_, gone) > 0) entries_.shrink_to_fit();
  }

  size_t size() const { return entries_.size(); }
  auto begin(this auto& self) { return self.entries_.begin(); }
  auto end(this auto& self) { return self.entries_.end(); }

  void archive(auto& archive) {
    archive(entries_);
    archive.require(std::ranges::is_sorted(entries_, {}, &Entry::pod));
  }

 private:
  std::vector<Entry> entries_;
};

}  // namespace na::estimate
