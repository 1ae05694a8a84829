#pragma once

#include <map>

#include "api/crd/policy.h"
#include "base/statistics.h"

namespace na::controllers {

/// Adds up the autoscalers of one policy: in all, by namespace and by team.
class PolicySavings {
 public:
  void add(const api::Status& own, const std::string& ns, std::string_view team);
  /// Each list keeps its largest baselines, so that the status stays small.
  void write_to(api::PolicyStatus& status) const;

 private:
  struct Sum {
    std::int64_t workloads = 0;
    api::Totals totals;
    RunningMean cpu_risk;
    RunningMean memory_risk;

    void add(const api::Status& own);
    api::Subtotal named(const std::string& name) const;
  };

  static std::vector<api::Subtotal> largest(const std::map<std::string, Sum>& sums);

  Sum all_;
  std::map<std::string, Sum> by_namespace_;
  std::map<std::string, Sum> by_team_;
};

}  // namespace na::controllers
