#include "forecast/chronos/matrix.h"
#include "forecast/chronos/protobuf.h"
#include "forecast/chronos/tokens.h"
#include "unit/chronos/fixtures.h"

namespace na::chronos::fixtures {
namespace {

using testing::ElementsAre;

TEST(ChronosMatrix, Multiplies) {
  const Tensor<float> product = multiply({{1, 2}, {1, 2}}, {{2, 3}, {1, 2, 3, 10, 20, 30}});
  EXPECT_THAT(product.shape, ElementsAre(1, 3));
  EXPECT_THAT(product.values, ElementsAre(21, 42, 63));
}

TEST(ChronosMatrix, QuantizesEachOutputOnItsOwnScale) {
  const auto [steps, scales] = quantize({{3, 2}, {-128, 3.2F, 0.25F, 1, 0, 0}}, 64);
  EXPECT_THAT(steps.shape, ElementsAre(2, 3));
  EXPECT_THAT(steps.values, ElementsAre(-64, 16, 0, 2, 64, 0));
  EXPECT_THAT(scales.values, ElementsAre(2, 1.0F / 64, testing::Gt(0)));
}

TEST(ChronosProtobuf, WritesTheWireFormat) {
  EXPECT_EQ(Message().integer(1, 150).take(), "\x08\x96\x01");
  EXPECT_EQ(Message().integer(20, -1).take(), "\xa0\x01" + std::string(9, '\xff') + "\x01");
  EXPECT_EQ(Message().real(2, 1).take(), std::string("\x15\0\0\x80\x3f", 5));
  EXPECT_EQ(Message().message(3, Message().bytes(2, "hi")).take(), "\x1a\x04\x12\x02hi");
}

TEST(ChronosTokens, LeaveOutEmptyPatchesAndKeepTheirPlaces) {
  const Config config{.patch_size = 2, .patch_stride = 2, .time_scale = 2, .register_token = true};
  const Context context = must(Context::of(Series{10, NAN, NAN, NAN, 30}, 512));
  Tokens tokens;
  tokens.add(config, context, 1);
  EXPECT_THAT(tokens.positions, ElementsAre(3, 0, 2, 4));
  EXPECT_THAT(tokens.patches, ElementsAre(-3, -2.5, 0, -1, 0, 1,  //
                                          -1, -0.5, 0, 1, 0, 1,   //
                                          0, 0.5, 0, 0, 0, 0));
  EXPECT_EQ(count_tokens(config, context, 1), 4U);
}

}  // namespace
}  // namespace na::chronos::fixtures
