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

Result<> set_values(json::YamlText& file, const ValuesKey& key, const SizeChange& size) {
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
  return ValuesKey{NA_TRY(model::parse_workload_name(names.front())),
                   std::string(names.size() == 2 ? names.back() : ""),
                   {keys.begin(), keys.end()}};
}

Result<> write_helm_values(const std::filesystem::path& file, std::vector<ValuesKey> keys,
                           std::span<WorkloadChanges> workloads, FileEdits& edits) {
  NA_TRY(resolve(keys, workloads));
  auto values = NA_TRY(within(file.string(), json::YamlText::parse(NA_TRY(edits.read(file)))));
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
