#include <list>
#include <set>

#include <fmt/ranges.h>

#include "base/text.h"
#include "exports/writers.h"
#include "json/yaml_text.h"

namespace na::exports {
namespace {

using json::YamlText;
using ManifestNode = YamlText::Node;

/// A place in one of the files.
struct Place {
  std::filesystem::path file;
  YamlText::Path path;
  const ManifestNode* node = nullptr;  ///< As the file was read.
};

Result<std::set<std::filesystem::path>> yaml_files_in(std::span<const std::string> paths) try {
  std::set<std::filesystem::path> files;
  std::set<std::filesystem::path> real_files;
  const auto add = [&](const std::filesystem::path& file) {
    if (real_files.insert(canonical(file)).second) files.insert(file);
  };
  for (const std::filesystem::path path : paths) {
    if (!is_directory(path)) {
      add(path);
      continue;
    }
    for (std::filesystem::recursive_directory_iterator at(path); at != end(at); ++at) {
      // Links may lead out of the checkout, and a chart's templates are no manifests.
      const std::filesystem::path& file = at->path();
      if (file.filename().string().starts_with('.') ||
          (file.filename() == "templates" && exists(file.parent_path() / "Chart.yaml")))
        at.disable_recursion_pending();
      const std::string extension = lower_case(file.extension().string());
      if ((extension == ".yaml" || extension == ".yml") && is_regular_file(at->symlink_status()))
        add(file);
    }
  }
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  return fail("cannot read {}: {}", error.path1().string(), error.code().message());
}

std::optional<model::Amount> amount_in(const ManifestNode& node, model::Resource resource) {
  const auto quantity = Quantity::parse(node.text);
  return quantity ? std::optional(amount_of(resource, *quantity)) : std::nullopt;
}

std::string files_of(const std::vector<Place>& places) {
  std::set<std::string> files;
  for (const Place& place : places) files.insert(place.file.lexically_normal().string());
  return fmt::format("{}", fmt::join(files, ", "));
}

class ManifestEditor {
 public:
  ManifestEditor(std::span<const WorkloadChanges> workloads, FileEdits& edits)
      : workloads_(workloads), edits_(edits) {}

  Result<> read(const std::filesystem::path& file) {
    const std::string text = NA_TRY(edits_.read(file));
    const YamlText& yaml =
        files_.emplace_back(NA_TRY(within(file.string(), YamlText::parse(text))));
    for (const auto& [index, document] : yaml.documents() | std::views::enumerate) {
      objects_.push_back({file, {static_cast<size_t>(index)}, &document});
      if (!document["kind"].text.ends_with("List")) continue;
      for (const auto& [place, item] : document["items"].items | std::views::enumerate)
        objects_.push_back(
            {file, {static_cast<size_t>(index), "items", static_cast<size_t>(place)}, &item});
    }
    return {};
  }

  void edit(WorkloadChanges& workload) {
    // A request that an HPA divides by changes with the HPA, or not at all.
    if (workload.needs_hpa_change()) {
      if (const auto trial = with_hpa_converted(workload); !trial)
        workload.leave(trial.error().message, &SizeChange::needs_hpa_change);
    }
    for (SizeChange& size : workload.sizes | std::views::filter(&SizeChange::is_due)) {
      if (const Result<> set = set_size(workload, size); !set) size.left = set.error().message;
    }
    if (!workload.needs_hpa_change()) return;
    auto [file, text] = with_hpa_converted(workload).value();
    edits_.put(file, std::move(text));
  }

 private:
  /// A manifest without a namespace gets one when it is applied, so it may be anyone's.
  std::vector<Place> manifests_of(std::string_view ns, std::string_view kind,
                                  std::string_view name) const {
    std::vector<Place> found;
    for (const Place& place : objects_) {
      const ManifestNode& metadata = (*place.node)["metadata"];
      if ((*place.node)["kind"].text == kind && metadata["name"].text == name &&
          (metadata["namespace"].text.empty() || metadata["namespace"].text == ns))
        found.push_back(place);
    }
    return found;
  }

  Result<std::vector<Place>> containers_of(const WorkloadChanges& workload,
                                           const SizeChange& size) const {
    std::vector<Place> found;
    for (Place place : manifests_of(workload.ns, workload.name.kind.name(), workload.name.name)) {
      if ((*place.node)["metadata"]["namespace"].text.empty() &&
          std::ranges::count(workloads_, workload.name, &WorkloadChanges::name) > 1) {
        return fail("{} names no namespace, and several have this workload; choose one with -n",
                    files_of({place}));
      }
      std::vector<std::string> keys = workload.pod_spec_keys();
      keys.push_back(size.list());
      for (const std::string& key : keys) place.node = &(*place.node)[key];
      place.path.append_range(keys);
      for (const auto& [index, container] : place.node->items | std::views::enumerate) {
        if (container["name"].text != size.container) continue;
        found.emplace_back(place).node = &container;
        found.back().path.emplace_back(static_cast<size_t>(index));
      }
    }
    return found;
  }

  /// Of a base and its overlays, the one in force is the one whose size the cluster has.
  Result<Place> container_to_edit(const WorkloadChanges& workload, const SizeChange& size) const {
    std::vector<Place> places = NA_TRY(containers_of(workload, size));
    if (places.empty())
      return fail(
          "no manifest here has its kind, name and namespace; is it from a chart, or renamed?");
    const auto written = [&](const Place& place, std::string_view part) -> const std::string& {
      return (*place.node)["resources"][part][name_of(size.resource)].text;
    };
    const auto is_silent = [&](const Place& place) {
      return written(place, "requests").empty() && written(place, "limits").empty();
    };
    const auto differs = [&](const Place& place) {
      return !size.agrees_with(written(place, "requests"), written(place, "limits"));
    };
    if (!std::ranges::all_of(places, is_silent)) std::erase_if(places, is_silent);
    if (std::ranges::all_of(places, differs)) {
      return fail(
          "its size in {} is not the cluster's; apply that first, or find what overrides it",
          files_of(places));
    }
    std::erase_if(places, differs);
    if (places.size() > 1)
      return fail("it is in several manifests ({}); give --edit one of them", files_of(places));
    return places.front();
  }

  Result<> set_size(const WorkloadChanges& workload, const SizeChange& size) {
    const Place place = NA_TRY(container_to_edit(workload, size));
    auto yaml = NA_TRY(YamlText::parse(NA_TRY(edits_.read(place.file))));
    for (const auto& [part, quantity] : size.values()) {
      YamlText::Path path = place.path;
      path.insert(path.end(), {"resources", part, std::string(name_of(size.resource))});
      NA_TRY(within(files_of({place}), yaml.set(path, quantity)));
    }
    edits_.put(place.file, yaml.text());
    return {};
  }

  static Result<> convert(const Place& hpa, const HpaChange& change, YamlText& yaml) {
    for (const auto& [index, metric] :
         (*hpa.node)["spec"]["metrics"].items | std::views::enumerate) {
      const ManifestNode& source = metric[change.type()];
      if (source["name"].text != "cpu" || source["container"].text != change.metric.container)
        continue;
      if (amount_in(source["target"]["averageValue"], model::Resource::kCpu) ==
          change.average_value)
        return {};
      if (parse_integer(source["target"]["averageUtilization"].text) != change.percent()) break;
      const auto field = [&](const char* name) {
        YamlText::Path path = hpa.path;
        path.insert(path.end(),
                    {"spec", "metrics", static_cast<size_t>(index), change.type(), "target", name});
        return path;
      };
      NA_TRY(yaml.set(field("type"), "AverageValue"));
      NA_TRY(yaml.rename(field("averageUtilization"), "averageValue"));
      return yaml.set(field("averageValue"), format(model::Resource::kCpu, change.average_value));
    }
    return fail("it has no autoscaling/v2 CPU target of {}%, as the cluster's has",
                change.percent());
  }

  Result<std::pair<std::filesystem::path, std::string>> with_hpa_converted(
      const WorkloadChanges& workload) const {
    std::vector<Place> places = manifests_of(workload.ns, "HorizontalPodAutoscaler", workload.hpa);
    // An overlay may only set the bounds.
    const auto lacks_metrics = [](const Place& place) {
      return (*place.node)["spec"]["metrics"].items.empty();
    };
    if (!std::ranges::all_of(places, lacks_metrics)) std::erase_if(places, lacks_metrics);
    const std::string why = fmt::format("HPA {} has to change with it", workload.hpa);
    if (places.size() != 1)
      return fail("{}, and is in {} here", why, counted(places.size(), "manifest"));
    // Other overlays of a base may have other requests, and so other scale points.
    for (const SizeChange& size :
         workload.sizes | std::views::filter(&SizeChange::needs_hpa_change)) {
      const Result<Place> own = container_to_edit(workload, size);
      if (own && own->file.parent_path() != places.front().file.parent_path())
        return fail("{}, but is in another folder, which others may share; use --kustomize", why);
    }
    auto yaml = NA_TRY(YamlText::parse(NA_TRY(edits_.read(places.front().file))));
    for (const HpaChange& change : workload.hpa_changes)
      NA_TRY(within(why + ": " + files_of(places), convert(places.front(), change, yaml)));
    return std::pair(places.front().file, yaml.text());
  }

  std::span<const WorkloadChanges> workloads_;
  FileEdits& edits_;
  std::list<YamlText> files_;
  std::vector<Place> objects_;
};

}  // namespace

Result<std::vector<std::string>> edit_manifests(std::span<const std::string> paths,
                                                std::span<WorkloadChanges> workloads,
                                                FileEdits& edits) {
  ManifestEditor editor(workloads, edits);
  std::vector<std::string> warnings;
  for (const std::filesystem::path& file : NA_TRY(yaml_files_in(paths))) {
    if (const Result<> read = editor.read(file); !read) warnings.push_back(read.error().message);
  }
  for (WorkloadChanges& workload : workloads) editor.edit(workload);
  return warnings;
}

}  // namespace na::exports
