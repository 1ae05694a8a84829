#include "controllers/autoscaler/memory_status.h"

#include <cmath>

#include "base/text.h"
#include "forecast/daily_peaks.h"
#include "sizing/heap_advice.h"
#include "sizing/scope.h"

namespace na::controllers {
namespace {

model::Amount whole_mebibytes(double bytes) { return round_up(model::Resource::kMemory, bytes); }

api::Leak leak_of(const estimate::MemorySummary& memory, const model::Container& container,
                  const engine::Snapshot& snapshot, Instant now) {
  constexpr double kMostDays = 3650;
  const model::Target& target = snapshot.cluster.target;
  model::Amount ceiling =
      sizing::policy_for(container,
                         sizing::first_container(target, target.pods.front()->containers),
                         model::Resource::kMemory, *snapshot.settings)
          .max;
  if (target.largest_node.memory > 0) ceiling = std::min(ceiling, target.largest_node.memory);
  api::Leak leak{whole_mebibytes(memory.leak_per_day)};
  const double days = (static_cast<double>(ceiling) - memory.usage) / memory.leak_per_day;
  if (days > kMostDays) return leak;
  leak.ceiling = ceiling;
  leak.ceiling_at =
      align_down(now + std::chrono::duration_cast<Duration>(std::max(days, 0.0) * kDay), 10min);
  return leak;
}

}  // namespace

void add_memory_figures(api::Recommendation& figures, const sizing::ResourcePlan& median,
                        std::span<const sizing::ResourcePlan* const> items,
                        const estimate::SeriesSummary* series, const engine::Snapshot& snapshot,
                        Instant now) {
  for (const sizing::ResourcePlan* item : items) {
    if (item->own_margin) figures.own_margin = name_of(*item->own_margin);
  }
  if (const auto& parts = median.cache)
    figures.usage = {whole_mebibytes(parts->unreclaimable), whole_mebibytes(parts->file_cache)};
  if (const auto jvm = sizing::advise_heap(snapshot.cluster.target, median.container->name)) {
    const auto shown = [](model::Amount bytes) {
      return whole_mebibytes(static_cast<double>(bytes));
    };
    figures.jvm = {shown(jvm->heap), shown(jvm->live), shown(jvm->advised), shown(jvm->excess)};
  }
  if (series == nullptr) return;
  const estimate::MemorySummary& memory = series->memory;
  if (memory.days_short) figures.days_short_percent = std::round(*memory.days_short * 1e3) / 10;
  if (series->learned_margin && !median.share)
    figures.aimed_days_short_percent = 100 * forecast::DailyPeaks::kAimedDaysShort;
  if (memory.leak_per_day > 0) figures.leak = leak_of(memory, *median.container, snapshot, now);
}

std::optional<ConditionState> leak_condition(const std::vector<api::ContainerStatus>& containers,
                                             Instant now) {
  for (const api::ContainerStatus& container : containers) {
    if (!container.memory || !container.memory->leak) continue;
    return ConditionState::problem(
        "LikelyLeak",
        fmt::format("container {}: {}", container.name, container.memory->leak->in_words(now)));
  }
  return std::nullopt;
}

}  // namespace na::controllers
