#pragma once

#include <vector>

#include "history/frame.h"

namespace na::history {

/// One container's recorded usage.
struct Trace {
  struct Row {
    Instant at;
    model::PerResource<double> usage;  ///< Millicores and bytes, or gaps.
    size_t position = 0;  ///< Its line or place in its source, whose rows may be in any order.
  };

  model::PerResource<bool> has;
  std::vector<Row> rows;    ///< In order of time; never empty.
  std::string name;         ///< Within a source that holds several.
  std::vector<Row> strays;  ///< Rows whose times are too far from the others' to be true.

  /// The usual time between samples of the resource, which may be taken apart from the other's.
  Duration step(model::Resource resource) const;
  /// That of the resource that has the most samples.
  Duration step() const;

  size_t samples(model::Resource resource) const;
};

}  // namespace na::history
