#include "api/crd/pause.h"

#include <algorithm>

#include "api/codec/codec.h"
#include "base/text.h"

namespace na::api {

namespace {

void describe_pause(Fields& fields, PauseSpec& spec) {
  fields.value({"workload",
                "One workload there, such as Deployment/api, Rollout.argoproj.io/web or "
                "Selector/app=ci. Default: all."},
               &spec.workload);
  fields.value({"reason", "For whoever finds it."}, &spec.reason);
  fields.value({"until", "When it expires. Default: never."}, &spec.until);
  fields.plain({"cutsOnly", "Stop only cuts. Growth, rescues and new pods' sizes go on."},
               spec.cuts_only);
}

}  // namespace

void describe(Fields& fields, PauseSpec& spec) {
  fields.value({"namespace", "Where no pod's size may be changed. Default: the whole cluster."},
               &spec.ns);
  describe_pause(fields, spec);
}

void describe(Fields& fields, NamespacePauseSpec& spec) { describe_pause(fields, spec); }

void describe(Fields& fields, PauseStatus& status) {
  fields.value({"observedGeneration", "The generation that the operator has stopped for."},
               &status.observed_generation);
  fields.plain({"expired", "Its time is over, so it has no effect."}, status.expired);
}

/// In doubt, a pause covers more and not less.
bool PauseSpec::covers(std::string_view in, std::span<const model::WorkloadName> lineage,
                       const model::LabelSet& labels) const {
  if (!ns.empty() && ns != in) return false;
  const auto only = model::parse_workload_name(workload);
  if (!only) return true;
  if (const auto selector = only->selector(); selector && labels.has_all(*selector)) return true;
  return std::ranges::any_of(lineage, [&](const model::WorkloadName& one) {
    return one.name == only->name && is_same_kind(one.kind, only->kind);
  });
}

std::string PauseSpec::scope() const {
  const std::string place = ns.empty() ? "the whole cluster" : "namespace " + printable(ns);
  return workload.empty() ? place : fmt::format("{} in {}", printable(workload), place);
}

Pause decode_pause(json::View object) {
  const json::View metadata = object["metadata"];
  const std::int64_t generation = metadata["generation"].integer().value_or(0);
  Pause pause{metadata["name"].string(),
              metadata["uid"].string(),
              generation,
              decode<PauseSpec>(object["spec"], "spec")
                  .value_or(PauseSpec{object["spec"]["namespace"].string(),
                                      object["spec"]["workload"].string()}),
              object["status"]["observedGeneration"].integer() == generation,
              object["status"]["expired"].boolean().value_or(false),
              metadata["namespace"].string()};
  if (!pause.ns.empty()) pause.spec.ns = pause.ns;
  return pause;
}

std::string Pause::in_words() const {
  return fmt::format("{} {} covers {}{}{}", ns.empty() ? kPauseKind : kNamespacePauseKind, name,
                     spec.cuts_only ? "cuts in " : "", spec.scope(),
                     spec.until ? ", until " + format_rfc3339(*spec.until) : "");
}

}  // namespace na::api
