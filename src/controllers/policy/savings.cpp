#include "controllers/policy/savings.h"

#include <algorithm>

namespace na::controllers {

void PolicySavings::Sum::add(const api::Status& own) {
  ++workloads;
  const api::Totals more = own.totals.value_or(api::Totals());
  for (const auto part : {&api::Totals::requested, &api::Totals::recommended,
                          &api::Totals::baseline, &api::Totals::applicable}) {
    for (const model::Resource resource : model::kResources)
      (totals.*part)[resource] += (more.*part)[resource];
  }
  for (const auto& [name, cpu, memory] : own.containers) {
    if (cpu && cpu->observed_risk_percent) cpu_risk.add(*cpu->observed_risk_percent, 0);
    if (memory && memory->days_short_percent) memory_risk.add(*memory->days_short_percent, 0);
  }
}

api::Subtotal PolicySavings::Sum::named(const std::string& name) const {
  const auto rounded = [](const RunningMean& mean) {
    return mean.count() > 0 ? std::optional(std::round(mean.value() * 100) / 100) : std::nullopt;
  };
  return {name, workloads, totals == api::Totals() ? std::nullopt : std::optional(totals),
          rounded(cpu_risk), rounded(memory_risk)};
}

void PolicySavings::add(const api::Status& own, const std::string& ns, std::string_view team) {
  all_.add(own);
  by_namespace_[ns].add(own);
  if (!team.empty()) by_team_[std::string(team)].add(own);
}

std::vector<api::Subtotal> PolicySavings::largest(const std::map<std::string, Sum>& sums) {
  constexpr size_t kMostListed = 200;
  std::vector<api::Subtotal> list;
  list.reserve(sums.size());
  for (const auto& [name, sum] : sums) list.push_back(sum.named(name));
  std::ranges::stable_sort(list, std::greater(), [](const api::Subtotal& one) {
    return one.totals.value_or(api::Totals()).baseline.cpu;
  });
  list.resize(std::min(list.size(), kMostListed));
  std::ranges::sort(list, {}, &api::Subtotal::name);
  return list;
}

void PolicySavings::write_to(api::PolicyStatus& status) const {
  const api::Subtotal all = all_.named("");
  status.totals = all.totals;
  status.observed_risk_percent = all.observed_risk_percent;
  status.days_short_percent = all.days_short_percent;
  status.by_namespace = largest(by_namespace_);
  status.by_team = largest(by_team_);
}

}  // namespace na::controllers
