#pragma once

#include "sizing/pod_context.h"
#include "sizing/within_rules.h"

namespace na::sizing::rules {

/// A JVM whose options are in its image shows its heap only in its metrics. That heap may be a
/// share of the limit, so the limit stays too.
inline void jvm_metrics(std::span<ResourceDraft> drafts, PodContext& context) {
  if (context.target.jvms.empty()) return;
  for (ResourceDraft& draft : drafts) {
    if (draft.input) draft.input->runtime = runtime_of(context.target, *draft.plan.container);
  }
}

}  // namespace na::sizing::rules
