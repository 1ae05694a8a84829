#pragma once

#include <set>

#include "sources/prometheus/promql.h"
#include "sources/prometheus/splitter.h"

namespace na::sources {

/// Asks kube-state-metrics who owned pods, those that no longer exist included.
class OwnerReader {
 public:
  /// The pods that the target owned at some time in the range.
  Result<std::set<std::string>> owned_pods(const PrometheusApi& api, const Dialect& dialect,
                                           const model::Target& target, Range range);

  /// The pods of the target's namespace whose workload is known, be it the target or another.
  Result<std::set<std::string>> attributed_pods(const PrometheusApi& api, const Dialect& dialect,
                                                const model::Target& target, Range range);

 private:
  /// A query repeats its names for each spelling of the namespace label.
  QuerySplitter queries_{20};
};

}  // namespace na::sources
