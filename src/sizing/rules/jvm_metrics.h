#pragma once

#include "sizing/pod_context.h"

namespace na::sizing::rules {

/// A JVM whose options are in its image shows its heap only in its metrics. That heap may be a
/// share of the limit, so the limit stays too.
inline void jvm_metrics(std::span<ResourceDraft> drafts, PodContext& context) {
  for (const model::JvmMetrics& jvm : context.target.jvms) {
    for (ResourceDraft& draft : drafts) {
      if (!draft.input || draft.plan.container->name != jvm.container) continue;
      model::Runtime& runtime = draft.input->runtime;
      if (runtime.java_heap > 0 || runtime.heap_percent > 0) continue;
      // A variable such as HEAP_SIZE is this same heap.
      runtime.java_heap = std::max<Amount>(jvm.heap - runtime.reserved, 0);
      runtime.heap_unknown = true;
    }
  }
}

}  // namespace na::sizing::rules
