#include "sandbox/demo/night_show.h"

#include <ranges>

#include "api/core/objects.h"
#include "base/text.h"
#include "history/frame.h"
#include "sandbox/past_usage.h"

namespace na::sandbox {
namespace {

constexpr std::array<std::string_view, 2> kShownStrategies{"InPlace", "InPlaceOrMove"};
constexpr const char* kShopNamespace = "shop";
constexpr size_t kShopPods = 8;
constexpr double kByDay = 1500;
constexpr double kByNight = 300;

constexpr std::string_view kShop = R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {0}}}
spec:
  replicas: {3}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec: {{{2}, containers: [{{name: app, image: example.invalid/simulated, resources: {{requests: {{cpu: "2500m"}}}}}}]}}
---
apiVersion: autoscaling.plural.sh/v1alpha1
kind: NeuralAutoscaler
metadata: {{name: {0}}}
spec:
  metrics: {{type: MetricsServer, metricsServer: {{targetRef: {{kind: Deployment, name: {0}}}, resources: [cpu]}}}}
  forecast: {{horizon: 12, step: 1s}}
  resize: {{strategy: {1}, scaleDown: {{interval: 2s}}}}
)";

Result<std::vector<model::Pod>> ready_pods(Sandbox& sandbox, std::string_view strategy) {
  std::vector<model::Pod> pods;
  NA_TRY(kube::list_each(sandbox.plane().client(),
                         {.path = kube::kPods.in(kShopNamespace),
                          .parameters = {{"labelSelector", "app=" + lower_case(strategy)}}},
                         [&](json::View object) {
                           if (model::Pod pod = api::decode_pod(object); pod.ready)
                             pods.push_back(std::move(pod));
                         }));
  return pods;
}

}  // namespace

Result<std::unique_ptr<NightShow>> NightShow::start(Sandbox& sandbox, const std::stop_token& stop) {
  std::unique_ptr<NightShow> show(new NightShow(sandbox));
  ControlPlane& plane = sandbox.plane();
  NA_TRY(plane.apply(
      fmt::format("{{apiVersion: v1, kind: Namespace, metadata: {{name: {}}}}}", kShopNamespace)));
  show->set_usage(kByNight);
  for (auto&& [strategy, pool] : std::views::zip(kShownStrategies, show->pools_)) {
    pool = std::make_unique<NodeAutoscaler>(plane, sandbox.nodes(),
                                            NodeAutoscaler::Options{lower_case(strategy)});
    NA_TRY(plane.apply(
        fmt::format(kShop, lower_case(strategy), strategy, pool->placement(), kShopPods),
        kShopNamespace));
  }
  // On each day before, it was night from three hours ago, and day in nine hours.
  const auto past = [dusk = wall_clock() - 3h - 9 * kDay](const auto& /*pod*/,
                                                          const auto& /*container*/, Instant at) {
    return Usage{(at - dusk) % kDay < 12h ? kByNight : kByDay, history::kGap};
  };
  for (auto&& [strategy, pool, nodes] :
       std::views::zip(kShownStrategies, show->pools_, show->nodes_at_first_)) {
    const auto all_run = [&] {
      return ready_pods(sandbox, strategy).value_or(std::vector<model::Pod>()).size() == kShopPods;
    };
    if (!wait_until(all_run, 1min, stop)) return fail("the pods of {} did not start", strategy);
    NA_TRY(give_history(plane, kShopNamespace, lower_case(strategy), 8 * kDay, past));
    nodes = pool->nodes();
  }
  return show;
}

void NightShow::set_usage(double cpu) {
  sandbox_.nodes().set_demand(
      kShopNamespace, [cpu](const auto& /*pod*/, const auto& /*container*/, Instant /*at*/) {
        return Usage{cpu, 100 * model::kMi};
      });
}

Result<std::string> NightShow::render() {
  const double usage = morning_ ? kByDay : kByNight;
  std::string text = fmt::format(
      "\nA night and a morning (eight days of history and the node autoscaler are simulated).\n"
      "It is {}: each of {} pods uses {:.0f}m.\n",
      morning_ ? "morning" : "night", kShopPods, usage);
  bool settled = true;
  for (size_t i = 0; i < pools_.size(); ++i) {
    const std::vector<model::Pod> pods = NA_TRY(ready_pods(sandbox_, kShownStrategies.at(i)));
    model::Amount requested = 0;
    size_t short_of_cpu = 0;
    for (const model::Pod& pod : pods) {
      const model::Amount request = pod.containers.front().granted(model::Resource::kCpu).request;
      requested += request;
      short_of_cpu += static_cast<double>(request) < usage ? 1 : 0;
    }
    settled = settled && pods.size() == kShopPods && short_of_cpu == 0;
    const size_t nodes = pools_.at(i)->nodes();
    if (!morning_) nodes_at_night_.at(i) = nodes;
    text += fmt::format(
        "  {:<14} {} by the template, {} at night{}; {:.1f} cores requested, {} short\n",
        kShownStrategies.at(i), counted(nodes_at_first_.at(i), "node"), nodes_at_night_.at(i),
        morning_ ? fmt::format(", {} now", nodes) : "", static_cast<double>(requested) / 1e3,
        counted(short_of_cpu, "pod"));
  }
  finished_ = finished_ || (morning_ && settled);
  // Morning comes once both have given back what they will.
  if (!morning_ && settled && nodes_at_night_[0] < nodes_at_first_[0] &&
      nodes_at_night_[1] < nodes_at_night_[0]) {
    morning_ = true;
    set_usage(kByDay);
  }
  return text;
}

}  // namespace na::sandbox
