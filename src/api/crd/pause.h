#pragma once

#include <span>

#include "api/codec/fields.h"
#include "json/view.h"
#include "model/workload.h"

namespace na::api {

inline constexpr std::string_view kPauseKind = "NeuralAutoscalerPause";

struct PauseSpec {
  std::string ns;
  std::string workload;  ///< "Kind/name".
  std::string reason;

  /// `lineage` is a workload and its owners. `labels` are a pod's, for a pause of a selector.
  bool covers(std::string_view in, std::span<const model::WorkloadName> lineage,
              const model::LabelSet& labels = {}) const;

  /// "the whole cluster", "namespace shop" or "Deployment/api in namespace shop".
  std::string scope() const;
};

struct PauseStatus {
  std::optional<std::int64_t> observed_generation;
};

struct Pause {
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  PauseSpec spec;
  bool acknowledged = false;
};

void describe(Fields& fields, PauseSpec& spec);
void describe(Fields& fields, PauseStatus& status);

Pause decode_pause(json::View object);

}  // namespace na::api
