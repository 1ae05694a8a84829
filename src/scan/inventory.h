#pragma once

#include "cluster/cluster.h"
#include "report/fleet.h"

namespace na::scan {

struct Filter {
  std::vector<std::string> namespaces;  ///< Empty for all but the system's.
  std::string selector;                 ///< On the workloads' own labels, as kubectl takes it.
  /// As a policy's `groupBy`. These are the labels of GitHub's runners, Spark, Airflow, Tekton and
  /// Jenkins.
  std::vector<std::string> group_by{"actions.github.com/scale-set-name",
                                    "runner-deployment-name",
                                    "spark-app-name,spark-role",
                                    "dag_id,task_id",
                                    "tekton.dev/task",
                                    "jenkins/label"};
  std::string team_label = "team";  ///< Of a workload, or else of its namespace.
};

/// The workloads that a scan is about, read once.
struct Inventory {
  std::vector<model::Target> targets;
  std::vector<report::Skipped> skipped;
  std::set<std::string> autoscaled;  ///< The keys of those that have a NeuralAutoscaler by hand.
  std::vector<std::string> notes;
  std::set<std::string> with_vpa;            ///< The keys of those whose pods a VPA changes.
  std::map<std::string, std::string> teams;  ///< By key, where there is one.
  std::map<std::string, std::shared_ptr<const api::Autoscaler>> autoscalers;  ///< By key.
};

Result<Inventory> take_inventory(kube::Client& client, const Filter& filter);

/// Cluster::load, with errors that say what to do.
Result<std::set<std::string>> load_cluster(cluster::Cluster& cluster, kube::Client& client,
                                           const std::vector<std::string>& namespaces);

/// The first call of every command, so its errors say how to reach a cluster.
Result<model::ResizeSupport> read_resize_support(kube::Client& client);

}  // namespace na::scan
