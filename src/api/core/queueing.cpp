#include "api/core/queueing.h"

#include <algorithm>
#include <cmath>

#include "api/core/scheduling.h"

namespace na::api {
namespace {

using model::Amount;
using model::Preemptibility;

struct QueueResource {
  std::string_view in_spec;
  std::string_view in_status;
  double per_spec_unit;
  Amount (Quantity::*from_status)() const;
};

/// In the order of QueueAmounts. A spec counts GPUs, millicores and decimal megabytes.
constexpr std::array<QueueResource, 3> kQueueResources{{
    {"gpu", kGpuResource, model::kWholeGpu, &Quantity::micro},
    {"cpu", "cpu", 1, &Quantity::milli},
    {"memory", "memory", 1e6, &Quantity::whole},
}};

/// To KAI, -1 is no cap and a missing number is 0. A resource that the queue does not mention is
/// left to KAI's verdict on each group.
model::QueueCap decode_cap(json::View resources, std::string_view field, json::View allocated) {
  model::QueueCap cap;
  for (size_t i = 0; i < kQueueResources.size(); ++i) {
    const QueueResource& resource = kQueueResources[i];
    const json::View spec = resources[resource.in_spec];
    const double most = spec[field].number().value_or(0) * resource.per_spec_unit;
    if (spec && most >= 0 && most < static_cast<double>(model::kUnlimited))
      cap.most[i] = std::llround(most);
    const json::View used = allocated[resource.in_status];
    if (const auto quantity = Quantity::parse(used.number() ? used.dump() : used.string())) {
      cap.allocated[i] =
          std::clamp<Amount>(((*quantity).*resource.from_status)(), 0, model::kUnlimited);
    }
  }
  return cap;
}

bool blames_the_queue(json::View explanation) {
  const std::string_view reason = explanation["reason"].text();
  return reason == "OverLimit" || reason == "NonPreemptibleOverQuota" ||
         reason == "QueueDoesNotExist";
}

/// KAI appends its latest condition, and keeps those of node pools that the group has left.
bool is_refused_by_queue(const std::vector<json::View>& conditions) {
  return std::ranges::any_of(conditions, [&](json::View condition) {
    return condition["nodePool"].text() == conditions.back()["nodePool"].text() &&
           std::ranges::any_of(condition["reasons"].items(), blames_the_queue);
  });
}

Preemptibility preemptibility_named(std::string_view name) {
  if (name == "preemptible") return Preemptibility::kPreemptible;
  if (name == "non-preemptible") return Preemptibility::kNonPreemptible;
  if (name == "semi-preemptible") return Preemptibility::kSemiPreemptible;
  return Preemptibility::kByPriority;
}

}  // namespace

model::GroupSpec decode_pod_group(json::View object) {
  const json::View spec = object["spec"];
  model::GroupSpec group{
      .min_member = std::max<std::int64_t>(spec["minMember"].integer().value_or(1), 1),
      .min_subgroups = spec["minSubGroup"].integer(),
      .queue = spec["queue"].string(),
      .priority_class = spec["priorityClassName"].string(),
      .preemptibility = preemptibility_named(spec["preemptibility"].text()),
      .refused_by_queue = is_refused_by_queue(object["status"]["schedulingConditions"].items())};
  for (const json::View one : spec["subGroups"].items()) {
    group.subgroups.emplace_back(one["name"].string(), one["parent"].string(),
                                 one["minMember"].integer(), one["minSubGroup"].integer());
  }
  return group;
}

model::KaiQueue decode_queue(json::View object) {
  const json::View resources = object["spec"]["resources"];
  return {object["metadata"]["name"].string(), object["spec"]["parentQueue"].string(),
          decode_cap(resources, "limit", object["status"]["allocated"]),
          decode_cap(resources, "quota", object["status"]["allocatedNonPreemptible"])};
}

model::PriorityClass decode_priority_class(json::View object) {
  return {object["metadata"]["name"].string(), object["value"].integer().value_or(0),
          object["globalDefault"].boolean().value_or(false)};
}

}  // namespace na::api
