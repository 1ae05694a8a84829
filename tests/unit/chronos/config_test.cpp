#include "forecast/chronos/config.h"

#include "unit/chronos/fixtures.h"

namespace na::chronos::fixtures {
namespace {

using testing::HasSubstr;

constexpr const char* kLeast = R"({"chronos_config": {"context_length": 96, "quantiles": [0.9, 0.1],
  "input_patch_size": 8, "input_patch_stride": 4, "output_patch_size": 8}})";

Result<Config> adding(const std::string& members) {
  return Config::parse(replaced(kLeast, "{", "{" + members + ","));
}

std::string error_replacing(std::string_view old, std::string_view with) {
  return error_of(Config::parse(replaced(kLeast, old, with)));
}

TEST(ChronosConfig, TakesTheOfficialDefaults) {
  const Config config = must(Config::parse(kLeast));
  EXPECT_EQ(std::tuple(config.width, config.hidden_width, config.head_width, config.heads,
                       config.layers, config.norm_epsilon, config.rope_theta),
            std::tuple(512, 2048, 64, 8, 6, 1e-6, 1e4));
  EXPECT_EQ(config.activation, Activation::kRelu);
  EXPECT_EQ(config.time_scale, 96);
  EXPECT_EQ(config.max_horizon(), 8);
  EXPECT_FALSE(config.register_token);
  EXPECT_FALSE(config.arcsinh);
  EXPECT_THAT(config.levels, testing::ElementsAre(0.1, 0.9));
}

TEST(ChronosConfig, TheNamedActivationOverridesTheProjections) {
  EXPECT_EQ(must(adding(R"("feed_forward_proj": "gelu")")).activation, Activation::kGelu);
  EXPECT_EQ(must(adding(R"("feed_forward_proj": "gelu", "dense_act_fn": "swish")")).activation,
            Activation::kSilu);
}

TEST(ChronosConfig, RefusesOtherModels) {
  EXPECT_THAT(error_of(Config::parse("[]")), HasSubstr("not Chronos-2"));
  EXPECT_THAT(error_of(adding(R"("architectures": ["ChronosBoltModelForForecasting"])")),
              HasSubstr(R"("ChronosBoltModelForForecasting", not Chronos-2)"));
  EXPECT_THAT(error_of(adding(R"("feed_forward_proj": "gated-gelu")")), HasSubstr("gated"));
  EXPECT_THAT(error_of(adding(R"("is_gated_act": true)")), HasSubstr("gated"));
  EXPECT_THAT(error_of(adding(R"("dense_act_fn": "mish")")), HasSubstr(R"("mish" is not)"));
}

TEST(ChronosConfig, RefusesImpossibleSizes) {
  for (const std::string size : {"0", "-1", "1.5", "\"8\"", "4294967304", "[]"}) {
    EXPECT_EQ(error_of(adding("\"d_model\": " + size)),
              "d_model must be a whole number from 1 to 65536, not " + size);
  }
  EXPECT_THAT(error_of(adding(R"("d_kv": 7)")), HasSubstr("d_kv must be even"));
  EXPECT_THAT(error_of(adding(R"("rope_theta": 0)")), HasSubstr("rope_theta must be"));
  EXPECT_THAT(error_replacing("8}", "16}"), HasSubstr("must equal input_patch_size"));
  EXPECT_EQ(error_replacing("context_length", "x"), "chronos_config: context_length is missing");
  EXPECT_THAT(error_replacing("96", R"(96, "use_arcsinh": 1)"), HasSubstr("true or false"));
}

TEST(ChronosConfig, RefusesImpossibleLevels) {
  for (const char* levels : {"[]", "[0, 0.5]", "[0.5, 1]", "[0.5, 0.5]", "[null]", "0.5"}) {
    EXPECT_THAT(error_replacing("[0.9, 0.1]", levels), HasSubstr("quantiles must")) << levels;
  }
}

}  // namespace
}  // namespace na::chronos::fixtures
