#include "scan/discovery.h"

#include <algorithm>

#include "base/text.h"
#include "kube/informer.h"

namespace na::scan {
namespace {

struct Product {
  std::string_view word;  ///< In the Service's name, or in a label that names its application.
  std::string_view prefix;
};

/// Those with long retention come first.
constexpr std::array<Product, 8> kProducts{{{"thanos-query", ""},
                                            {"thanos-querier", ""},
                                            {"mimir-query-frontend", "/prometheus"},
                                            {"vmselect", "/select/0/prometheus"},
                                            {"vmsingle", ""},
                                            {"victoria-metrics-single", ""},
                                            {"prometheus", ""},
                                            {"promethe", ""}}};

/// Charts name these after Prometheus too. They must not be sent queries.
constexpr std::array<std::string_view, 15> kOthers{
    "exporter",  "operator",   "alertmanager", "pushgateway", "adapter",
    "grafana",   "kubelet",    "coredns",      "kube-state",  "kube-proxy",
    "kube-etcd", "kube-sched", "kube-control", "discovery",   "blackbox"};

std::optional<json::View> web_port(json::View spec) {
  const std::vector<json::View> ports = spec["ports"].items();
  for (const char* name : {"web", "http-web", "http", "http-metrics", "https"}) {
    const auto found =
        std::ranges::find(ports, name, [](json::View port) { return port["name"].text(); });
    if (found != ports.end()) return *found;
  }
  return ports.empty() ? std::nullopt : std::optional(ports.front());
}

bool serves_tls(json::View metadata, json::View port) {
  // With this annotation OpenShift gives a Service a certificate, whatever its ports are called.
  return port["name"].text() == "https" || port["appProtocol"].text() == "https" ||
         metadata["annotations"]["service.beta.openshift.io/serving-cert-secret-name"].is_string();
}

std::optional<std::pair<size_t, Service>> ranked(json::View object) {
  const json::View metadata = object["metadata"];
  const json::View labels = metadata["labels"];
  const std::string names = fmt::format("{} {} {}", metadata["name"].text(), labels["app"].text(),
                                        labels["app.kubernetes.io/name"].text());
  const auto mentions = [&](std::string_view word) { return names.contains(word); };
  const auto* product = std::ranges::find_if(kProducts, mentions, &Product::word);
  const auto port = web_port(object["spec"]);
  if (product == kProducts.end() || !port || std::ranges::any_of(kOthers, mentions) ||
      object["spec"]["type"].text() == "ExternalName")
    return std::nullopt;
  const bool headless = object["spec"]["clusterIP"].text() == "None";
  return std::pair(2 * (product - kProducts.begin()) + (headless ? 1 : 0),
                   Service{metadata["namespace"].string(), metadata["name"].string(),
                           (*port)["port"].integer().value_or(0), std::string(product->prefix),
                           serves_tls(metadata, *port)});
}

}  // namespace

Result<Service> Service::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const size_t colon = text.find(':');
  const size_t path = std::min(text.find('/', colon), text.size());
  if (slash < colon && colon != std::string_view::npos) {
    Service service{std::string(text.substr(0, slash)),
                    std::string(text.substr(slash + 1, colon - slash - 1)),
                    parse_integer(text.substr(colon + 1, path - colon - 1)).value_or(0),
                    std::string(text.substr(path))};
    if (is_object_name(service.ns) && is_object_name(service.name) && service.port > 0 &&
        !service.prefix.contains(".."))
      return service;
  }
  return fail("{} is not a Service such as monitoring/prometheus:9090", excerpt(text));
}

std::string Service::text() const { return fmt::format("{}/{}:{}{}", ns, name, port, prefix); }

std::string Service::proxy_path() const {
  return fmt::format("/api/v1/namespaces/{}/services/{}{}:{}/proxy{}", ns, tls ? "https:" : "",
                     name, port, prefix);
}

std::string Service::url_in_cluster() const {
  return fmt::format("{}://{}.{}.svc:{}{}", tls ? "https" : "http", name, ns, port, prefix);
}

Result<std::vector<Service>> find_services(kube::Client& client) {
  std::vector<std::pair<size_t, Service>> found;
  NA_TRY(kube::list_each(client, {.path = "/api/v1/services"}, [&](json::View object) {
    if (auto one = ranked(object)) found.push_back(std::move(*one));
  }));
  std::ranges::stable_sort(found, {}, [](const auto& one) { return one.first; });
  return found | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace na::scan
