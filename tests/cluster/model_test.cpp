#include <cstring>

#include "base/system.h"
#include "cluster/fixture.h"
#include "forecast/chronos/safetensors.h"

namespace na::test {
namespace {

class Model : public ClusterTest {
 protected:
  void SetUp() override {
    ClusterTest::SetUp();
    std::filesystem::copy(sandbox::source_file("tests/data/chronos/tiny"), folder);
    set_usage({500, mebibytes(200)});
    deploy();
  }

  bool has_runtime() const {
    return must(read_file(fmt::format("/proc/{}/maps", running->process.id())))
        .contains("onnxruntime");
  }

  sandbox::Scratch files;
  std::string folder = files / "tiny";
};

TEST_F(Model, IsUsedWhenForcedAndMustEarnItsPlaceOtherwise) {
  start_operator({"--model-path=" + folder});
  autoscale("forecast: {model: Chronos2}, resize: {}");
  EVENTUALLY(status().last_forecast.value_or(api::ForecastStatus{}).model_version ==
             "chronos-2:tiny");
  EVENTUALLY(in_force().cpu.request == 600);
  EXPECT_GT(metric("model_forecasts_total"), 0);
  EXPECT_TRUE(has_runtime());
  autoscale("forecast: {model: Auto}, resize: {}");
  EVENTUALLY(figures().cpu.model == "builtin");
  autoscale("forecast: {model: Histogram}, resize: {}");
  EVENTUALLY(figures().cpu.forecast == "511m");
}

TEST_F(Model, WithoutOneTheRuntimeIsNeverLoaded) {
  start_operator();
  autoscale("forecast: {model: Chronos2}, resize: {}");
  EVENTUALLY(in_force().cpu.request == 600 &&
             condition("ForecastReady").reason == "ModelNotLoaded");
  EXPECT_FALSE(has_runtime());
}

TEST_F(Model, AFailureFallsBackWithAConditionAndACounter) {
  const std::string path = folder + "/model.safetensors";
  std::string weights = must(read_file(path));
  const float overflowing = 1e4;
  const auto offset = must(chronos::Safetensors::open(path))
                          .tensors()
                          .at("output_patch_embedding.output_layer.bias")
                          .offset;
  std::memcpy(&weights[offset], &overflowing, sizeof overflowing);
  must(write_file(path, weights));

  start_operator({"--model-path=" + folder});
  autoscale("forecast: {model: Chronos2}, resize: {}");
  EVENTUALLY(in_force().cpu.request == 600 && condition("ForecastReady").reason == "ModelFailed");
  EXPECT_THAT(condition("ForecastReady").message, HasSubstr("not finite"));
  EXPECT_EQ(condition("Ready").status, "True");
  EXPECT_GT(metric("model_failures_total"), 0);
}

}  // namespace
}  // namespace na::test
