#include "model/settings.h"

#include <mutex>

#include "base/packing.h"

namespace na::model {

namespace {

constexpr double kLeastChangePercent = 10;
/// A learned margin can be well under 10%, and what is skipped has to be smaller than the margin.
constexpr PerResource<double> kLeastChangePercentOnceLearned{.cpu = 3, .memory = 2};

constexpr PerResource<Amount> kLeastStep{.cpu = 6, .memory = 4 * kMi};

}  // namespace

double least_change(Resource resource, const ResourcePolicy& policy, bool learned_margin) {
  const double fallback =
      learned_margin ? kLeastChangePercentOnceLearned[resource] : kLeastChangePercent;
  return policy.min_change_percent.value_or(fallback) / 100;
}

Amount least_step(Resource resource, const ResourcePolicy& policy) {
  return policy.min_change_percent == 0 ? 0 : kLeastStep[resource];
}

std::shared_ptr<const Settings> shared(const Settings& settings) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const Settings>> known;
  static size_t sweep_at = 0;

  const std::scoped_lock lock(mutex);
  if (known.size() >= sweep_at) {
    std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
    sweep_at = 2 * known.size() + 16;
  }
  std::weak_ptr<const Settings>& entry = known[std::string(Packed(settings).bytes())];
  std::shared_ptr<const Settings> copy = entry.lock();
  if (!copy) entry = copy = std::make_shared<const Settings>(settings);
  return copy;
}

}  // namespace na::model
