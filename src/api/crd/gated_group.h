#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "api/crd/status.h"
#include "json/view.h"

namespace na::api {

inline constexpr std::string_view kGatedGroupKind = "GatedPodGroup";

struct GatedGroupSpec {
  std::optional<std::int64_t> min_member;
};

struct GatedGroupStatus {
  std::optional<std::int64_t> members;
  std::optional<std::int64_t> ungated;
  std::vector<Condition> conditions;

  bool operator==(const GatedGroupStatus&) const = default;
};

struct GatedGroup {
  std::string ns;
  std::string name;
  std::string uid;
  std::int64_t generation = 0;
  bool deleting = false;
  std::int64_t min_member = 1;
  GatedGroupStatus status;
};

void describe(Fields& fields, GatedGroupSpec& spec);
void describe(Fields& fields, GatedGroupStatus& status);

GatedGroup decode_gated_group(json::View object);

}  // namespace na::api
