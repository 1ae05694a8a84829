#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/resource.h"

// What the heading of a column, or the name of a metric, says.
namespace na::usage_files {

/// "CPU usage [%]" is the words cpu and usage, and the remark %.
struct Heading {
  explicit Heading(std::string_view name);

  bool has(std::initializer_list<std::string_view> any) const;
  bool is(std::string_view word) const { return words.size() == 1 && words.front() == word; }

  std::vector<std::string> words;  ///< In lower case.
  std::string last_word;           ///< As written.
  std::string remark;
};

bool names_resource(std::string_view heading, model::Resource resource);

/// Whether it names usage of the resource, and not a request, a limit or the like.
bool names_usage(std::string_view heading, model::Resource resource);

/// Whether it names the CPU seconds used so far, as container_cpu_usage_seconds_total does.
bool names_cpu_counter(std::string_view heading);

/// In millicores or bytes; nothing if it names no unit. It fails for one that we cannot convert.
Result<std::optional<double>> unit_named_in(std::string_view heading, model::Resource resource);

/// A heading that names both a series and what was measured. They are kept apart so that a pod
/// called cache-gb is not taken for a unit.
struct SeriesHeading {
  std::string series;
  std::string measure;
};

/// For "api-1 CPU (m)", "memory_bytes: api-1" or a Prometheus selector. The series is empty where
/// the rest names a statistic or a part, as in "cpu_max" or "Memory cache".
SeriesHeading split_heading(std::string_view heading, model::Resource resource);

/// For a pattern with one *, which stands for the series. Nothing if the heading does not match.
std::optional<SeriesHeading> match_heading(std::string_view heading, std::string_view pattern,
                                           model::Resource resource);

/// Scrapes of one container by two jobs get the same name, and so are not added up.
std::string series_name(const std::map<std::string, std::string, std::less<>>& labels);

/// Quoted, for a message, and cut short if there are many.
std::string listed(std::span<const std::string> names);

}  // namespace na::usage_files
