#include "base/text.h"
#include "exports/writers.h"
#include "json/value.h"
#include "json/yaml.h"

namespace na::exports {
namespace {

using json::Value;

constexpr std::string_view kGenerated = "# Written by `neural-autoscaler export`.\n";

class Component {
 public:
  Component(const std::filesystem::path& root, const WorkloadChanges& workload, FileEdits& edits)
      : folder_(root / workload.ns /
                (lower_case(workload.name.kind.name()) + '-' + workload.name.name)),
        workload_(workload),
        edits_(edits) {}

  Result<> write() {
    Value patch = NA_TRY(read_or("resources.yaml", empty_patch()));
    for (const SizeChange& size : workload_.sizes | std::views::filter(&SizeChange::is_due)) {
      for (const auto& [part, quantity] : size.values())
        container_in(patch, size)["resources"][part][name_of(size.resource)] = quantity;
    }
    put("resources.yaml", patch);

    Value component = NA_TRY(read_or(
        "kustomization.yaml",
        {{"apiVersion", "kustomize.config.k8s.io/v1alpha1"},
         {"kind", "Component"},
         {"patches",
          {{{"path", "resources.yaml"},
            {"target", {{"kind", workload_.name.kind.name()}, {"name", workload_.name.name}}}}}}}));
    if (workload_.needs_hpa_change()) convert_hpa(component);
    put("kustomization.yaml", component);
    return {};
  }

 private:
  Value empty_patch() const {
    return {{"apiVersion", fmt::format("{}/v1", workload_.name.kind.traits().group)},
            {"kind", workload_.name.kind.name()},
            {"metadata", {{"name", workload_.name.name}}}};
  }

  Value& container_in(Value& patch, const SizeChange& size) const {
    Value* spec = &patch;
    for (const std::string& key : workload_.pod_spec_keys()) spec = &(*spec)[key];
    // Kustomize puts the patch's containers first, so it must list them all, in their order.
    Value ordered;
    Value& list = (*spec)[size.list()];
    for (const model::Container& container : workload_.containers) {
      if ((container.role != model::Role::kApp) != size.sidecar) continue;
      const auto known =
          std::ranges::find_if(list, [&](Value& one) { return one["name"] == container.name; });
      ordered.push_back(known != list.end() ? *known : Value{{"name", container.name}});
    }
    list = std::move(ordered);
    return *std::ranges::find_if(list, [&](Value& one) { return one["name"] == size.container; });
  }

  /// The build must fail, and not cut the request alone, if the HPA is not as we took it to be. A
  /// patch that matches nothing is no error, but a replacement without a source is.
  void convert_hpa(Value& component) {
    const Value hpa{{"kind", "HorizontalPodAutoscaler"}, {"name", workload_.hpa}};
    Value patch;
    std::string field;
    for (const HpaChange& change : workload_.hpa_changes) {
      const std::string path =
          fmt::format("/spec/metrics/{}/{}/", change.metric.place, change.type());
      patch.push_back({{"op", "test"}, {"path", path + "name"}, {"value", "cpu"}});
      patch.push_back({{"op", "test"},
                       {"path", path + "target/averageUtilization"},
                       {"value", change.percent()}});
      patch.push_back({{"op", "replace"},
                       {"path", path + "target"},
                       {"value",
                        {{"type", "AverageValue"},
                         {"averageValue", format(model::Resource::kCpu, change.average_value)}}}});
      field = fmt::format("spec.metrics.{}.{}.target.type", change.metric.place, change.type());
    }
    put("hpa.yaml", patch);
    component["patches"][1] = {{"path", "hpa.yaml"}, {"target", hpa}};
    Value source = hpa;
    source["fieldPath"] = field;
    component["replacements"] = {
        {{"source", source},
         {"targets", {{{"select", hpa}, {"fieldPaths", Value::array({field})}}}}}};
  }

  Result<Value> read_or(const std::string& name, const Value& otherwise) const {
    const std::string text = NA_TRY(edits_.read(folder_ / name));
    if (text.empty()) return otherwise;
    const std::string path = folder_ / name;
    if (!text.starts_with(trim(kGenerated)))
      return fail("{} was not written by export; choose another folder", path);
    const auto documents = NA_TRY(within(path, json::parse_yaml(text)));
    if (documents.size() != 1 || !documents.front().root().is_object())
      return fail("{} is no longer as export wrote it; restore or delete its folder", path);
    return Value::parse(documents.front().root().dump());
  }

  void put(const std::string& name, const Value& value) {
    edits_.put(folder_ / name,
               std::string(kGenerated) +
                   json::to_yaml(json::Document::parse(json::dump(value)).value().root()));
  }

  std::filesystem::path folder_;
  const WorkloadChanges& workload_;
  FileEdits& edits_;
};

}  // namespace

Result<> write_components(const std::filesystem::path& folder, std::span<WorkloadChanges> workloads,
                          FileEdits& edits) try {
  for (WorkloadChanges& workload : workloads) {
    if (!workload.name.kind.is_known())
      workload.leave("kustomize would replace a custom kind's containers whole; use --edit");
    if (std::ranges::any_of(workload.sizes, &SizeChange::is_due))
      NA_TRY(Component(folder, workload, edits).write());
  }
  return {};
} catch (const Value::exception& error) {
  return fail("a file in {} is no longer as export wrote it: {}", folder.string(), error.what());
}

}  // namespace na::exports
