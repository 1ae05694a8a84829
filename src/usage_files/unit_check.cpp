#include "usage_files/unit_check.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "usage_files/cpu_counter.h"

namespace na::usage_files {
namespace {

using history::Trace;
using model::kMi;
using model::Resource;

enum class Doubt : std::uint8_t { kNone, kUnlikely, kImpossible };

/// Of the samples above zero, in cores or bytes.
struct Magnitude {
  double median = 0;
  double peak = 0;
  bool whole = true;  ///< All are whole cores, or whole pages of memory.
};

std::optional<Magnitude> magnitude_of(const Trace& trace, Resource resource) {
  const double granule = resource == Resource::kCpu ? 1 : 4096;
  Magnitude magnitude;
  std::vector<double> values;
  for (const Trace::Row& row : trace.rows) {
    const double value = row.usage[resource] / amounts_per_unit(resource);
    if (history::is_gap(value) || value == 0) continue;
    values.push_back(value);
    magnitude.peak = std::max(magnitude.peak, value);
    magnitude.whole = magnitude.whole && std::fmod(value, granule) == 0;
  }
  if (values.empty()) return std::nullopt;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  magnitude.median = *middle;
  return magnitude;
}

/// The sum over a large service can be hundreds of cores, but unlike millicores it is not always a
/// whole number.
Doubt doubt_cpu(const Magnitude& cores, bool stated) {
  if (cores.median > 1e6) return Doubt::kImpossible;  // A millicore, in nanocores.
  if (stated && cores.peak < 1e-6) return Doubt::kUnlikely;
  // `kubectl top` heads its millicores "CPU(cores)".
  if (stated) return cores.median > 64 && cores.whole ? Doubt::kUnlikely : Doubt::kNone;
  if (cores.median > 64) return cores.whole ? Doubt::kImpossible : Doubt::kUnlikely;
  return cores.whole && cores.peak > 16 ? Doubt::kUnlikely : Doubt::kNone;
}

/// A tiny container may use less than a mebibyte, but the kernel counts that in pages. Among larger
/// ones it needs no such proof.
Doubt doubt_memory(const Magnitude& bytes, bool stated, double peak_of_file) {
  if (bytes.median < 32 * 1024 || bytes.median > 64.0 * 1024 * model::kGi)
    return Doubt::kImpossible;
  if (stated || bytes.whole) return Doubt::kNone;
  if (peak_of_file < 1e6) return Doubt::kImpossible;
  return peak_of_file < 32 * kMi ? Doubt::kUnlikely : Doubt::kNone;
}

std::string advice(const Trace& trace, Resource resource, double median, Doubt doubt) {
  const bool is_cpu = resource == Resource::kCpu;
  return fmt::format(
      "{}{} reads as about {:.6g} {}, which is {} for a container; say what the "
      "numbers are with --{}-unit, such as {}",
      trace.name.empty() ? "" : excerpt(trace.name) + ": ", name_of(resource), median,
      is_cpu ? "cores" : "bytes", doubt == Doubt::kImpossible ? "not plausible" : "unusual",
      name_of(resource), is_cpu ? "m, n, % or cores" : "MiB, KiB, GiB or B");
}

/// A short ramp can be real usage, but not one that climbs past any container's size.
Result<> check_not_a_counter(std::span<const Trace> traces, Warnings& warnings) {
  bool warned = false;
  for (const Trace& trace : traces) {
    std::vector<sources::Stream::Point> points;
    for (const Trace::Row& row : trace.rows) {
      if (!history::is_gap(row.usage.cpu)) points.emplace_back(row.at, row.usage.cpu);
    }
    if (!only_rises(points)) continue;
    const std::string doubt = fmt::format(
        "{}cpu only rises; give --cpu-counter if it is the seconds used so far, or else --cpu-unit",
        trace.name.empty() ? "" : excerpt(trace.name) + ": ");
    if (points.back().value > 64 * amounts_per_unit(Resource::kCpu)) return fail("{}", doubt);
    if (!std::exchange(warned, true)) warnings.push_back(doubt);
  }
  return {};
}

Result<> check_unit(std::span<const Trace> traces, Resource resource, bool stated,
                    Warnings& warnings) {
  std::vector<std::optional<Magnitude>> magnitudes;
  double peak = 0;
  for (const Trace& trace : traces) {
    magnitudes.push_back(magnitude_of(trace, resource));
    peak = std::max(peak, magnitudes.back().value_or(Magnitude{}).peak);
  }
  bool warned = false;
  for (const auto& [trace, magnitude] : std::views::zip(traces, magnitudes)) {
    if (!magnitude) continue;
    const Doubt doubt = resource == Resource::kCpu ? doubt_cpu(*magnitude, stated)
                                                   : doubt_memory(*magnitude, stated, peak);
    if (doubt == Doubt::kImpossible)
      return fail("{}", advice(trace, resource, magnitude->median, doubt));
    if (doubt == Doubt::kUnlikely && !std::exchange(warned, true))
      warnings.push_back(advice(trace, resource, magnitude->median, doubt));
  }
  return {};
}

}  // namespace

Result<> check_units(std::span<const Trace> traces, model::PerResource<bool> stated,
                     const ReadOptions& options, Warnings& warnings) {
  if (!options.units.cpu && !options.cpu_counter) NA_TRY(check_not_a_counter(traces, warnings));
  for (const Resource resource : model::kResources) {
    if (!options.units[resource]) NA_TRY(check_unit(traces, resource, stated[resource], warnings));
  }
  return {};
}

}  // namespace na::usage_files
