#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A process that reads files fills any limit with cache, so cache is no reason to grow past the
/// size that it has or was written with. It still holds back cuts, as a database lives on it. What
/// cannot be reclaimed grows a pod as usual, and always with some room for cache on top.
inline void file_cache(std::span<ResourceDraft> drafts, PodContext& /*context*/) {
  for (ResourceDraft& draft : drafts) {
    if (!draft.input || !draft.input->estimate.cache_split) continue;
    SizeInput& in = *draft.input;
    estimate::UsageEstimate& estimate = in.estimate;
    const auto [unreclaimable, unreclaimable_peak] = *estimate.cache_split;
    draft.plan.cache = {unreclaimable, static_cast<float>(estimate.usage) - unreclaimable};

    const Size written = in.original.value_or(Size());
    const double margin = std::max(estimate.need / estimate.peak, estimate::kLimitClearance);
    const auto most =
        std::max<double>({static_cast<double>(std::max(in.from().request, written.request)),
                          unreclaimable_peak * margin, estimate.least_in_window});
    const auto limit = static_cast<double>(std::max(in.from().limit, written.limit));
    const double most_peak =
        limit == 0
            ? estimate.peak
            : std::max<double>(std::floor(limit / estimate::kLimitClearance), unreclaimable_peak);
    if (estimate.need > most) estimate.rule = Reason::kFileCache;
    estimate.need = std::min(estimate.need, most);
    estimate.peak = std::min(estimate.peak, most_peak);
    estimate.usage = unreclaimable;
    estimate.inherited_peak = std::min(estimate.inherited_peak, most_peak);
    for (estimate::Lasting* lasting : {&estimate.lasting, &estimate.lasting_of_busiest})
      *lasting = {std::min(lasting->need, most), std::min(lasting->peak, most_peak)};
  }
}

}  // namespace na::sizing::rules
