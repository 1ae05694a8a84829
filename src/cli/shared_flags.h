#pragma once

#include "cli/cluster_flags.h"
#include "cli/flags.h"
#include "cli/model_flags.h"
#include "cli/sizing_flags.h"
#include "report/fleet.h"
#include "scan/prometheus.h"
#include "simulator/node_pool.h"
#include "usage_files/read_options.h"

// The flags that several commands take.
namespace na::cli {

enum class Html : std::uint8_t { kNo, kYes };

void add_output(Flags& flags, report::Format& format, Html html);
void add_cluster(Flags& flags, ClusterFlags& cluster);
/// After add_cluster.
void add_prometheus(Flags& flags, scan::PrometheusFlags& prometheus);
void add_model_choice(Flags& flags, std::optional<model::ForecastModel>& choice);
void add_model(Flags& flags, ModelFlags& model);
void add_sizing(Flags& flags, SizingFlags& sizing);
void add_prices(Flags& flags, report::Prices& prices);
void add_usage_paths(Flags& flags, std::vector<std::string>& paths);
void add_reading(Flags& flags, usage_files::ReadOptions& options);
void add_node_autoscaler(Flags& flags, simulator::NodePool::Options& nodes);

inline auto amount_above_zero(model::Resource resource) {
  return [resource](const std::string& text) -> Result<model::Amount> {
    const model::Amount amount = amount_of(resource, NA_TRY(Quantity::parse(text)));
    if (amount < granule(resource))
      return fail("must be at least {}", format(resource, granule(resource)));
    return amount;
  };
}

Result<std::string> parse_namespace(std::string_view text);

}  // namespace na::cli
