#include "api/crd/gated_group.h"

#include "api/codec/codec.h"

namespace na::api {

void describe(Fields& fields, GatedGroupSpec& spec) {
  fields.value({.name = "minMember",
                .doc = "How many live members without other gates there must be before any is "
                       "released. Pods join with the label autoscaling.plural.sh/pod-group.",
                .required = true,
                .min = 1},
               &spec.min_member);
}

void describe(Fields& fields, GatedGroupStatus& status) {
  fields.value({"members", "Its pods that are pending or running."}, &status.members);
  fields.value({"ungated", "Those of them that have no gate but ours."}, &status.ungated);
  fields.list({"conditions", "Ready, and if not, what it waits for."}, status.conditions);
}

GatedGroup decode_gated_group(json::View object) {
  const json::View metadata = object["metadata"];
  return {
      .ns = metadata["namespace"].string(),
      .name = metadata["name"].string(),
      .uid = metadata["uid"].string(),
      .generation = metadata["generation"].integer().value_or(0),
      .deleting = static_cast<bool>(metadata["deletionTimestamp"]),
      .min_member = object["spec"]["minMember"].integer().value_or(1),
      .status = decode<GatedGroupStatus>(object["status"], "status").value_or(GatedGroupStatus{})};
}

}  // namespace na::api
