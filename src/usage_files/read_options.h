#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/resource.h"

namespace na::usage_files {

/// The names given by --cpu-column and --memory-column; empty where the header is to decide.
using ColumnNames = model::PerResource<std::string>;

/// What the user says of a usage file. Whatever is left empty is worked out from the file.
struct ReadOptions {
  ColumnNames columns;                              ///< A * stands for the name of a series.
  model::PerResource<std::optional<double>> units;  ///< In millicores or bytes.
  std::string time_column;
  std::string time_format;                ///< For strptime.
  std::vector<std::string> name_columns;  ///< "none" for a file of one series.
  bool cpu_counter = false;               ///< CPU is the time used so far, whatever its name.

  bool names_nothing() const { return name_columns.size() == 1 && name_columns[0] == "none"; }
};

/// What a reader left out or doubts, in a file that it could read.
using Warnings = std::vector<std::string>;

}  // namespace na::usage_files
