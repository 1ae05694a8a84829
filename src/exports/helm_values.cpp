#include <set>

#include <fmt/ranges.h>

#include "base/text.h"
#include "exports/writers.h"
#include "json/yaml_text.h"

namespace na::exports {
namespace {

std::set<std::string> containers_of(const WorkloadChanges& workload) {
  return {std::from_range, workload.sizes | std::views::transform(&SizeChange::container)};
}

/// Fills in each key's container, and sees that it names exactly one.
Result<> resolve(std::vector<ValuesKey>& keys, std::span<const WorkloadChanges> workloads) {
  if (keys.empty()) {
    if (workloads.size() != 1 || containers_of(workloads.front()).size() != 1) {
      return fail(
          "there are several containers, so say where the chart takes each one's resources from, "
          "as in --values-key {}:{}=resources",
          format(workloads.front().name), workloads.front().sizes.front().container);
    }
    keys.push_back({workloads.front().name, "", {"resources"}});
  }
  for (ValuesKey& key : keys) {
    const std::string name = format(key.workload);
    if (const auto count = std::ranges::count(workloads, key.workload, &WorkloadChanges::name);
        count != 1) {
      return fail(
          "--values-key: {} {}", name,
          count == 0 ? "has no fixed size" : "is in several namespaces; choose one with -n");
    }
    const auto containers =
        containers_of(*std::ranges::find(workloads, key.workload, &WorkloadChanges::name));
    if (key.container.empty() && containers.size() == 1) key.container = *containers.begin();
    if (!containers.contains(key.container)) {
      return fail("--values-key: name one of {}'s containers ({}), as in {}:{}=...", name,
                  fmt::join(containers, ", "), name, *containers.begin());
    }
    if (std::ranges::count(keys, key.keys, &ValuesKey::keys) > 1)
      return fail("--values-key: {} is given for two containers", fmt::join(key.keys, "."));
  }
  return {};
}

bool has_nested_resources(const json::YamlText::Node& node) {
  return std::ranges::any_of(node.items, [](const json::YamlText::Node& item) {
    return std::ranges::contains(item.keys, "resources", &json::YamlText::Node::text) ||
           has_nested_resources(item);
  });
}

/// Each of these would be written without complaint, and have no effect.
Result<> check_values(const json::YamlText& file, bool has_keys) {
  if (file.documents().size() > 1) return fail("it has several YAML documents");
  if (file.documents().empty()) return {};
  const json::YamlText::Node& top = file.documents().front();
  if (!top["apiVersion"].text.empty() && !top["kind"].text.empty() && !top["metadata"].keys.empty())
    return fail("it is a manifest, and not a chart's values; use --edit");
  if (!has_keys && !std::ranges::contains(top.keys, "resources", &json::YamlText::Node::text) &&
      has_nested_resources(top))
    return fail("its `resources` are not at the top level; say where with --values-key");
  return {};
}

Result<> set_values(json::YamlText& file, const ValuesKey& key, SizeChange& size) {
  if (!file.documents().empty()) {
    const json::YamlText::Node* resources = &file.documents().front();
    for (const std::string& name : key.keys) resources = &(*resources)[name];
    const std::string_view resource = name_of(size.resource);
    if (!size.agrees_with((*resources)["requests"][resource].text,
                          (*resources)["limits"][resource].text)) {
      size.left =
          "its size in that file is not the cluster's; apply that first, or find what overrides it";
      return {};
    }
  }
  for (const auto& [part, quantity] : size.values()) {
    json::YamlText::Path path{size_t{0}};
    path.append_range(key.keys);
    path.insert(path.end(), {part, std::string(name_of(size.resource))});
    NA_TRY(file.set(path, quantity));
  }
  return {};
}

}  // namespace

Result<ValuesKey> parse_values_key(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, '=');
  const std::vector<std::string_view> names = split(sides.front(), ':');
  const std::vector<std::string_view> keys = split(sides.back(), '.');
  if (sides.size() != 2 || names.size() > 2 || std::ranges::contains(keys, ""))
    return fail("{} is not like deploy/api=resources or deploy/api:app=api.resources",
                excerpt(text));
  if (sides.back().contains('[')) return fail("{}: a key cannot go through a list", excerpt(text));
  if (keys.back() == "requests" || keys.back() == "limits")
    return fail("{}: name the key that holds both requests and limits", excerpt(text));
  return ValuesKey{NA_TRY(model::parse_workload_name(names.front())),
                   std::string(names.size() == 2 ? names.back() : ""),
                   {keys.begin(), keys.end()}};
}

Result<> write_helm_values(const std::filesystem::path& file, std::vector<ValuesKey> keys,
                           std::span<WorkloadChanges> workloads, FileEdits& edits) {
  if (std::error_code unknown; file.has_parent_path() && !is_directory(file.parent_path(), unknown))
    return fail("there is no folder {}", file.parent_path().string());
  const bool has_keys = !keys.empty();
  NA_TRY(resolve(keys, workloads));
  auto values = NA_TRY(within(file.string(), json::YamlText::parse(NA_TRY(edits.read(file)))));
  NA_TRY(within(file.string(), check_values(values, has_keys)));
  for (WorkloadChanges& workload : workloads) {
    for (SizeChange& size : workload.sizes | std::views::filter(&SizeChange::is_due)) {
      const auto key = std::ranges::find_if(keys, [&](const ValuesKey& one) {
        return one.workload == workload.name && one.container == size.container;
      });
      if (key == keys.end()) size.left = "no --values-key names it";
      if (key != keys.end()) NA_TRY(within(file.string(), set_values(values, *key, size)));
    }
  }
  edits.put(file, values.text());
  return {};
}

}  // namespace na::exports
