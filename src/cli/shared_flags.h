#pragma once

#include "cli/cluster_flags.h"
#include "cli/flags.h"
#include "cli/model_flags.h"
#include "cli/sizing_flags.h"
#include "report/fleet.h"
#include "scan/prometheus.h"
#include "usage_files/columns.h"

// The flags that several commands take.
namespace na::cli {

enum class Html : std::uint8_t { kNo, kYes };

void add_output(Flags& flags, report::Format& format, Html html);
void add_cluster(Flags& flags, ClusterFlags& cluster);
void add_prometheus(Flags& flags, scan::PrometheusFlags& prometheus);
void add_model_choice(Flags& flags, std::optional<model::ForecastModel>& choice);
void add_model(Flags& flags, ModelFlags& model);
void add_sizing(Flags& flags, SizingFlags& sizing);
void add_prices(Flags& flags, report::Prices& prices);
void add_columns(Flags& flags, usage_files::ColumnNames& columns);

Result<std::string> parse_namespace(std::string_view text);

}  // namespace na::cli
