#pragma once

#include <optional>
#include <stop_token>

#include "api/crd/autoscaler.h"
#include "controllers/actuation/write_budget.h"
#include "controllers/condition_state.h"
#include "controllers/context.h"
#include "kube/events.h"

namespace na::controllers {

/// What a tick has to say about an autoscaler.
struct Report {
  api::Status figures;  ///< Without conditions, which are made from the rest.
  ConditionState metrics;
  ConditionState forecast;
  ConditionState resized;
  std::optional<ConditionState> fault;    ///< Makes it not Ready, whatever the others say.
  std::optional<ConditionState> movable;  ///< With InPlaceOrMove.
  std::shared_ptr<const ConditionState> checkpoint;  ///< Null while all is well.
  std::optional<ConditionState> leak;
  std::optional<ConditionState> replicas_ahead;
  std::optional<ConditionState> cuts;
};

/// How long after the last write `next` should replace `previous`: at once for a condition or for
/// what the operator acts on, after `routine` for figures that have moved notably, after
/// `slow_interval` for drift, and after five minutes if only the time and sample count moved.
/// `routine` is the interval at which all autoscalers together keep to the write budget.
Duration write_delay(const api::Status& previous, const api::Status& next, Duration slow_interval,
                     Duration routine);

/// Tells users about one autoscaler, through its status and Events, without loading etcd.
class StatusPublisher {
 public:
  explicit StatusPublisher(Context& context) : context_(context) {}

  struct Known {
    api::Status status;
    bool cached = true;  ///< The cache has it, and so the webhook does.
  };

  /// Its status as the API server has it. It asks only if the cache lacks our latest write.
  Result<Known> status_of(const api::Autoscaler& autoscaler, const std::stop_token& stop);

  /// Writes what is due, as far as `budget` allows; with none, nothing. Returns the priority of
  /// what is left. With a large `fleet` of autoscalers, routine writes are rarer.
  std::optional<nodes::Priority> publish(const api::Autoscaler& autoscaler,
                                         const api::Status& previous, Report report, size_t fleet,
                                         const WriteBudget* budget, const std::stop_token& stop);

  /// With the next `publish` that has room for it. It replaces one that still waits.
  void announce_later(kube::Event event) {
    waiting_ = std::make_unique<kube::Event>(std::move(event));
  }
  void announce(const api::Autoscaler& autoscaler, const kube::Event& event, Instant now,
                const std::stop_token& stop);

 private:
  void write(const api::Autoscaler& autoscaler, const api::Status& next,
             const std::map<std::string, std::string>& warnings, const std::stop_token& stop);

  Context& context_;
  std::unique_ptr<kube::Event> waiting_;
  std::optional<Packed<api::Status>> written_;  ///< Kept only once the cache is found to lag.
  Instant written_at_;
  std::int64_t written_version_ = 0;
};

}  // namespace na::controllers
