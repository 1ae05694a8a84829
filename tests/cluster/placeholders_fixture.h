#pragma once

#include <set>

#include "api/core/objects.h"
#include "api/core/scheduling.h"
#include "cluster/fixture.h"
#include "sandbox/gpu_cloud.h"

namespace na::test {

struct Sharers {
  int count = 1;
  std::string annotations = "gpu-fraction: '0.5'";
  std::string pool;  ///< After the namespace's name.
  std::string requests = "cpu: 1, memory: 1Gi";
  std::string more;  ///< Further entries of the pods' spec.
  std::string labels;
  bool marked = true;  ///< Unschedulable.
};

class Placeholders : public ClusterTest {
 protected:
  void TearDown() override {
    ClusterTest::TearDown();
    // The next test's operator would count these as its own.
    must(client().send({"DELETE",
                        kube::kPods.in(sandbox::kOperatorNamespace),
                        {{"labelSelector", std::string(api::kPoolLabel)}}}));
  }

  /// Their names are numbers, from 0.
  void create(const Sharers& pods) {
    for (int i = 0; i < pods.count; ++i) {
      const std::string name = std::to_string(created_++);
      const std::string pod = fmt::format(
          "{{metadata: {{name: '{}', annotations: {{{}}}, labels: {{app: api, {}}}}}, spec: "
          "{{schedulerName: kai-scheduler, nodeSelector: {{pool: {}{}}}, "
          "tolerations: [{{key: dedicated, operator: Exists}}], containers: [{}], {}}}}}",
          name, pods.annotations, pods.labels, ns, pods.pool,
          container("app", "requests: {" + pods.requests + "}"), pods.more);
      must(client().send(
          {.method = "POST", .path = kube::kPods.in(ns), .body = yaml(pod).root().dump()}));
      if (pods.marked) must(sandbox::mark_unschedulable(client(), ns, name));
    }
  }

  std::vector<json::View> placeholders(const std::string& pool = "") {
    list_ = must(client().send({.path = kube::kPods.in(sandbox::kOperatorNamespace),
                                .parameters = {{"labelSelector", std::string(api::kShapeLabel)}}}));
    std::vector<json::View> found = (*list_)["items"].items();
    std::erase_if(found, [&](json::View pod) {
      return pod["spec"]["nodeSelector"]["pool"].text() != ns + pool;
    });
    return found;
  }
  /// "GPUs/CPU" for each, sorted and run together.
  std::string shapes(const std::string& pool = "") {
    std::multiset<std::string> all;
    for (const json::View pod : placeholders(pool)) {
      const json::View requests = pod["spec"]["containers"].items().at(0)["resources"]["requests"];
      all.insert(fmt::format("{}/{} ", requests[api::kGpuResource].text(), requests["cpu"].text()));
    }
    return std::ranges::fold_left(all, std::string(), std::plus());
  }
  std::set<std::string> uids(const std::string& pool = "") {
    std::set<std::string> all;
    for (const json::View pod : placeholders(pool)) all.insert(pod["metadata"]["uid"].string());
    return all;
  }
  /// A node of the pool whose GPU no placeholder can take.
  void add_full_node(const std::string& name, sandbox::Amounts size,
                     std::map<std::string, std::string, std::less<>> labels) const {
    labels.insert({{"pool", ns}, {"nvidia.com/gpu.memory", "24576"}});
    must(box().nodes().add({ns + name, labels, {{"dedicated", "", "NoSchedule"}}}, size));
  }
  void add_gpu_node(const std::string& name, int gpus = 1) const {
    must(box().nodes().add({ns + name, {{"pool", ns}}, {{"dedicated", "", "NoSchedule"}}},
                           {16'000, 64 * kGi}));
    kubectl({"patch", "node", ns + name, "--subresource=status", "-p",
             fmt::format(R"({{"status":{{"allocatable":{{"nvidia.com/gpu":"{}"}}}}}})", gpus)});
  }
  /// As KAI's reservation pod does, or any other pod with whole GPUs.
  void take_gpu(const std::string& node) {
    apply(
        fmt::format("{{apiVersion: v1, kind: Pod, metadata: {{name: holder-{}}}, spec: {{nodeName: "
                    "{}, containers: [{}]}}}}",
                    ++holders_, ns + node, container("hold", "limits: {nvidia.com/gpu: 1}")));
  }
  void bind(int pod, const std::string& node) const {
    must(client().send(
        {.method = "POST",
         .path = kube::kPods.named(ns, std::to_string(pod)) + "/binding",
         .body = fmt::format(R"({{"metadata": {{"name": "{}"}}, "target": {{"name": "{}"}}}})", pod,
                             ns + node)}));
  }
  size_t guards(const std::string& node) const {
    return must(client().send(
        {.path = kube::kPods.in(sandbox::kOperatorNamespace),
         .parameters = {{"labelSelector", std::string(api::kGuardLabel)},
                        {"fieldSelector", "spec.nodeName=" + ns + node}}}))["items"]
        .items()
        .size();
  }
  bool all_unschedulable(size_t count) {
    const std::vector<json::View> all = placeholders();
    return all.size() == count && std::ranges::all_of(all, [](json::View pod) {
             return api::decode_pod(pod).scheduling->unschedulable;
           });
  }
  double freed() const { return metric(R"(placeholders_total{event="bound"})"); }

 private:
  int holders_ = 0;
  int created_ = 0;
  std::optional<json::Document> list_;
};

}  // namespace na::test
