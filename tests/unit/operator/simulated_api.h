#pragma once

#include <functional>
#include <map>

#include "http/client.h"
#include "json/value.h"
#include "simulator/cluster.h"

namespace na::test {

inline constexpr const char* kNamespace = "shop";

/// Serves a simulated cluster of Deployments in the API server's wire format, and takes the
/// operator's writes to it. It is for the operator's logic over days and for exact interleavings.
/// What the real server does with those writes is for tests/cluster.
class SimulatedApi {
 public:
  SimulatedApi(simulator::Cluster& cluster, const Instant& now) : cluster_(cluster), now_(now) {}

  /// For kube::Client::Options::transport.
  Result<http::Response> answer(const http::Request& request);

  static json::Value encode(const simulator::Workload& workload, const model::Pod& pod);

  /// A NeuralAutoscaler for the Deployment of this name, or an edit of it. `spec` is flow YAML.
  void autoscale(const std::string& name, const std::string& spec);

  std::map<std::string, history::Frame> usage;  ///< By workload, for the metrics API.
  json::Value pauses = json::Value::array();
  /// Called before each resize. It may block, or give a status other than 200 to fail it.
  std::function<int(const model::Pod&)> on_resize;
  std::vector<std::string> writes;  ///< Their paths.

 private:
  json::Value list(std::string_view path) const;
  json::Value deployment(const simulator::Workload& workload) const;
  json::Value pod_metrics() const;
  http::Response patch(const std::string& path, const json::Value& body);
  http::Response resize(const std::string& name, const json::Value& body);

  simulator::Cluster& cluster_;
  const Instant& now_;
  std::map<std::string, json::Value> autoscalers_;
  std::int64_t version_ = 0;
};

}  // namespace na::test
