#pragma once

#include <gtest/gtest.h>

#include "controllers/autoscaler/metrics_lister.h"
#include "controllers/autoscaler/reconciler.h"
#include "controllers/webhook/admission_handler.h"
#include "support/results.h"
#include "support/traces.h"
#include "unit/operator/simulated_api.h"

namespace na::test {

/// The operator's Reconcilers, caches and webhook on a simulated cluster, without their threads:
/// the test says when time passes, when the caches catch up, and who has a turn.
class OperatorTest : public testing::Test {
 protected:
  using Demand =
      std::function<model::PerResource<double>(const simulator::Replica&, const model::Container&)>;

  OperatorTest();

  static simulator::Workload deployment(const std::string& name,
                                        std::vector<model::Container> containers);
  static void start_pods(simulator::Cluster& on, simulator::Workload& workload, int count);

  /// With its pods, all on one node, and its autoscaler.
  simulator::Workload& deploy(const std::string& name, std::vector<model::Container> containers,
                              int replicas, const std::string& spec);

  void refresh_caches() { must(caches.load(kube, {})); }
  /// Lets time pass and pods run, and hands a tick to every Reconciler, but starts no pass.
  void begin_tick(const Demand& demand, Duration step = 1min);
  /// The same as `begin_tick`, and each Reconciler has a pass and the turn that it or its nodes ask
  /// for.
  void tick(const Demand& demand, Duration step = 1min);
  controllers::FollowUp pass(const std::string& name,
                             std::optional<nodes::Priority> turn = std::nullopt) {
    return reconcilers.at(name).reconcile(turn, {});
  }
  api::Status status(const std::string& name);

  Instant now = kMonday;
  simulator::Cluster world;
  SimulatedApi api{world, now};
  kube::Client kube;
  http::Client http;
  controllers::Telemetry telemetry;
  cluster::Cluster caches;
  controllers::Context context;
  std::map<std::string, controllers::Reconciler> reconcilers;

 private:
  const std::string& name_with(nodes::WorkloadId id) const;
  std::vector<model::Container> admit(const simulator::Admission& admission);

  controllers::AdmissionHandler webhook_{context.options, caches, telemetry};
  std::uint64_t ticks_ = 0;
};

}  // namespace na::test
