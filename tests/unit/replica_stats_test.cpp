#include "estimate/replica_stats.h"

#include <gtest/gtest.h>

namespace na::estimate {
namespace {

TEST(ReplicaStats, JudgesAStepByItsMeanHoweverManySamplesItHas) {
  for (const int samples : {1, 1022, 1023, 1024, 5000}) {
    for (const double usage : {99.0, 101.0}) {
      ReplicaStats stats;
      stats.begin_step(100, 0.1, 1min);
      for (int i = 0; i < samples; ++i)
        stats.add(model::Resource::kCpu, Instant(1h) + i * 1s, usage, usage, std::nullopt);
      ASSERT_TRUE(stats.outcome()) << samples;
      EXPECT_EQ(stats.outcome()->for_report, usage > 100) << samples;
    }
  }
}

}  // namespace
}  // namespace na::estimate
