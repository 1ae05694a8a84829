#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "api/core/scheduling.h"
#include "controllers/context.h"
#include "gpu/demand.h"

namespace na::controllers {

/// Works out where a pending pod may run, and what the nodes there are like.
class PoolFinder {
 public:
  /// `unknown_node` stands in where no node matches, as in a pool that is scaled to zero.
  PoolFinder(Context& context, model::PerResource<model::Amount> unknown_node);

  bool synced() const { return nodes_->synced() && claims_->synced() && volumes_->synced(); }

  /// Forgets the last tick's pools, so pointers to them end.
  void begin_tick(Instant now);
  const gpu::Pool* pool_of(const model::Pod& pod, const std::stop_token& stop);
  /// For a pool of this tick.
  const std::string& placement_of(const std::string& pool) const {
    return pools_.at(pool).placement;
  }
  /// Null if there is none.
  std::shared_ptr<const api::GpuNode> node(const std::string& name) const {
    return nodes_->find("", name);
  }

 private:
  struct Known {
    gpu::Pool pool;
    std::string placement;
  };
  struct Census {
    std::map<std::string, int> pods_by_node;
    Instant taken_at;
    Instant used_at;
  };

  std::optional<std::string> with_volumes(const model::Scheduling& pod) const;
  const gpu::Pool* with_card_of(model::Amount mib, const gpu::Pool& pool);
  Result<std::string> with_spread(const std::string& placement, const std::stop_token& stop);
  Result<const Census*> census(json::View constraint, const std::stop_token& stop);
  const gpu::Pool& pool_for(const std::string& placement);

  Context& context_;
  model::PerResource<model::Amount> unknown_node_;
  kube::Informer<api::GpuNode> nodes_;
  kube::Informer<std::string> claims_;   ///< The name of each one's volume.
  kube::Informer<std::string> volumes_;  ///< The node selector of each, as JSON.

  Instant now_;
  int lists_left_ = 0;
  std::map<std::string, const gpu::Pool*> by_placement_;
  std::map<std::pair<std::string, size_t>, const gpu::Pool*> by_least_card_;
  std::map<std::string, Known> pools_;  ///< By id.
  std::map<std::string, Census> censuses_;
};

}  // namespace na::controllers
