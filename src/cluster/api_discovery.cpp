#include "cluster/api_discovery.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/owners.h"

namespace na::cluster {

Result<ServedKind> discover_kind(kube::Client& client, const model::WorkloadKind& typed) {
  const std::string group(typed.group());
  std::vector<std::string> paths{"/api/v1"};
  if (group != "v1") {
    paths.clear();
    const auto served = is_object_name(group) ? client.get("/apis/" + group) : fail("not a group");
    if (!served)
      return fail("the cluster serves no API group {}: {}", excerpt(group), served.error().message);
    for (const json::View version : (*served)["versions"].items())
      paths.push_back("/apis/" + version["groupVersion"].string());
  }
  const std::string wanted = lower_case(typed.name());
  for (const std::string& path : paths) {
    const json::Document list = NA_TRY(client.get(path));
    for (const json::View resource : list["resources"].items()) {
      const bool named =
          lower_case(resource["kind"].text()) == wanted || resource["name"].text() == wanted ||
          std::ranges::contains(resource["shortNames"].items(), wanted, &json::View::text);
      if (named && !resource["name"].text().contains('/'))
        return ServedKind{{group, resource["kind"].text()}, {path, resource["name"].string()}};
    }
  }
  return fail("the API group {} has no kind {}", group, excerpt(typed.name()));
}

void load_custom_owners(Cluster& cluster, kube::Client& client, const std::string& ns) {
  std::set<model::WorkloadKind> tried;
  for (const auto& [uid, controller] : cluster.pods->controllers_in(ns)) {
    while (true) {
      const model::WorkloadKind top = walk_owners(cluster, ns, controller).back().name.kind;
      if (top.is_known() || top.group() == "v1" || !tried.insert(top).second) break;
      if (auto served = discover_kind(client, top))
        (void)cluster.load_owner_resource(client, std::move(served->resource), ns);
    }
  }
}

}  // namespace na::cluster
