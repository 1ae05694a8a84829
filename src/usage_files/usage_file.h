#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "base/result.h"
#include "history/trace.h"
#include "usage_files/read_options.h"

namespace na::usage_files {

/// A trace for each series in CSV or saved Prometheus JSON; never none. What was left out or is in
/// doubt is added to `warnings`, which a command must show.
Result<std::vector<history::Trace>> parse_usage(std::string bytes, const ReadOptions& options = {},
                                                Warnings* warnings = nullptr);
/// Errors name the path; warnings do not.
Result<std::vector<history::Trace>> read_usage_file(const std::filesystem::path& path,
                                                    const ReadOptions& options = {},
                                                    Warnings* warnings = nullptr);

enum class Likeness : std::uint8_t {
  kNone,
  kTable,  ///< It may hold usage, but needs flags or unpacking to be read.
  kUsage,
};

/// How far the file begins like a usage file, be the rest what it may.
Likeness likeness_of(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace na::usage_files
