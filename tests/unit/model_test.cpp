#include <gtest/gtest.h>

#include "api/core/containers.h"
#include "base/packed.h"
#include "model/reason.h"
#include "support/results.h"

namespace na::test {
namespace {

TEST(Kinds, AnOwnerOfAnyKindHasANameButOnlyAKnownOneHasTraits) {
  const auto owner = [](const char* version, const char* kind) {
    return *api::decode_reference(
        yaml(fmt::format("{{apiVersion: {}, kind: {}, name: db}}", version, kind)).root());
  };
  EXPECT_TRUE(owner("apps/v1", "StatefulSet").kind.traits().stable_names);
  EXPECT_EQ(workload_key("shop", owner("apps/v1", "StatefulSet")), "shop/StatefulSet/db");

  const model::WorkloadName namesake = owner("apps.kruise.io/v1beta1", "StatefulSet");
  EXPECT_FALSE(namesake.kind.is_known() || namesake.kind.traits().stable_names);
  EXPECT_EQ(namesake.kind.name(), "StatefulSet");
  EXPECT_EQ(workload_key("shop", namesake), "shop/StatefulSet.apps.kruise.io/db");
  EXPECT_EQ(owner("batch/v1", "Job").kind, model::WorkloadKind("batch", "Job"));
}

TEST(Packed, KeepsRunsOfZerosOfAnyLength) {
  for (const size_t zeros : {0, 1, 254, 255, 256, 600}) {
    const model::Pod pod{.name = "api", .uid = std::string(zeros, '\0'), .version = "7"};
    const model::Pod unpacked = Packed(pod).unpack();
    EXPECT_EQ(std::tie(unpacked.name, unpacked.uid, unpacked.version),
              std::tie(pod.name, pod.uid, pod.version));
  }
}

TEST(Reasons, EachIsFoundByItsName) {
  int named = 0;
  for (unsigned number = 0; number <= UINT8_MAX; ++number) {
    const auto reason = static_cast<model::Reason>(number);
    if (name_of(reason).empty()) continue;
    ++named;
    EXPECT_EQ(model::reason_named(name_of(reason)), reason) << name_of(reason);
  }
  EXPECT_GT(named, 60);
  EXPECT_FALSE(model::reason_named(""));
}

}  // namespace
}  // namespace na::test
