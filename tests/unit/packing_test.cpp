#include "base/packing.h"

#include <gtest/gtest.h>

namespace na {
namespace {

TEST(PackedObject, RestoresRunsOfZerosOfAnyLength) {
  std::string restored = "left from the last call";
  for (const size_t length : {0, 1, 2, 255, 256, 2000}) {
    const std::string zeros(length, '\0');
    for (const std::string& bytes : {zeros, "a" + zeros, zeros + "bc"}) {
      std::string shortened;
      shorten_zeros(bytes, shortened);
      restore_zeros(shortened, restored);
      EXPECT_EQ(restored, bytes) << length;
    }
  }
}

}  // namespace
}  // namespace na
