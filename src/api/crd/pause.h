#pragma once

#include <span>

#include "api/codec/fields.h"
#include "json/view.h"
#include "model/workload.h"

namespace na::api {

inline constexpr std::string_view kPauseKind = "NeuralAutoscalerPause";
/// The same within one namespace, for those who have no rights beyond it.
inline constexpr std::string_view kNamespacePauseKind = "NeuralAutoscalerNamespacePause";

struct PauseSpec {
  std::string ns;
  std::string workload;  ///< "Kind/name".
  std::string reason;
  std::optional<Instant> until;
  bool cuts_only = false;

  bool has_expired(Instant now) const { return until && *until <= now; }

  /// `lineage` is a workload and its owners. `labels` are a pod's, for a pause of a selector.
  bool covers(std::string_view in, std::span<const model::WorkloadName> lineage,
              const model::LabelSet& labels = {}) const;

  /// "the whole cluster", "namespace shop" or "Deployment/api in namespace shop".
  std::string scope() const;
};

struct NamespacePauseSpec : PauseSpec {};

struct PauseStatus {
  std::optional<std::int64_t> observed_generation;
  bool expired = false;
};

struct Pause {
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  PauseSpec spec;
  bool acknowledged = false;
  bool marked_expired = false;
  std::string ns;  ///< Empty unless it is a NeuralAutoscalerNamespacePause.

  /// "NeuralAutoscalerPause cluster covers the whole cluster, until ...".
  std::string in_words() const;
};

void describe(Fields& fields, PauseSpec& spec);
void describe(Fields& fields, NamespacePauseSpec& spec);
void describe(Fields& fields, PauseStatus& status);

Pause decode_pause(json::View object);

}  // namespace na::api
