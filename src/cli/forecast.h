#pragma once

#include <string>

#include "base/result.h"
#include "cli/model_flags.h"
#include "model/settings.h"
#include "report/table.h"
#include "usage_files/read_options.h"

namespace na::cli {

struct ForecastOptions {
  std::string file;
  usage_files::ReadOptions reading;
  int horizon = 12;
  std::optional<model::ForecastModel> choice;
  ModelFlags model;
  report::Format format = report::Format::kTable;
};

Result<> run_forecast(const ForecastOptions& options);

}  // namespace na::cli
