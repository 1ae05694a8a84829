#include <cstring>

#include "forecast/chronos/onnx_writer.h"
#include "forecast/chronos/safetensors.h"
#include "unit/chronos/fixtures.h"

namespace na::chronos::fixtures {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

/// A copy of the tiny checkpoint to spoil.
class ChronosLoad : public testing::Test {
 protected:
  ChronosLoad() { fs::copy(data("tiny"), folder.path()); }

  std::string error() const { return error_of(Model::load(folder.path())); }

  std::string error_with_config(std::string_view old, std::string_view with) const {
    must(write_file(config, replaced(must(read_file(data("tiny/config.json"))), old, with)));
    return error();
  }

  void set_first_value(const std::string& tensor, float value) const {
    std::string bytes = must(read_file(weights));
    const auto offset = must(Safetensors::open(weights)).tensors().at(tensor).offset;
    std::memcpy(&bytes[offset], &value, sizeof value);
    must(write_file(weights, bytes));
  }

  static Quantiles intact() { return forecast(must(Model::load(data("tiny"))), wave(40)); }

  Scratch folder;
  fs::path config = folder / "config.json";
  fs::path weights = folder / "model.safetensors";
};

TEST_F(ChronosLoad, ReportsTheLimitsInTheConfig) {
  const Model model = must(Model::load(data("odd-sizes/")));
  EXPECT_EQ(model.name(), "odd-sizes");
  EXPECT_EQ(model.max_context(), 300);
  EXPECT_EQ(model.context_length(), 300);
  EXPECT_EQ(model.max_horizon(), 640);
}

TEST_F(ChronosLoad, FindsTheLimitsOfAnExport) {
  const Model fixed = must(Model::load(data("tiny-fixed.onnx"), {.context_length = 2000}));
  EXPECT_EQ(fixed.name(), "tiny-fixed.onnx");
  EXPECT_EQ(fixed.context_length(), 512);
  EXPECT_EQ(fixed.max_horizon(), 64);
  const Model any = must(Model::load(data("tiny-any-length.onnx"), {.context_length = 2000}));
  EXPECT_EQ(any.context_length(), 2000);
  EXPECT_EQ(any.max_horizon(), 1024);
}

TEST_F(ChronosLoad, FollowsTheLinksOfAHubCache) {
  const fs::path repository = folder / "models--some-one--tiny-2";
  const fs::path snapshot = repository / "snapshots/abc";
  fs::create_directories(snapshot);
  fs::create_directories(repository / "blobs");
  fs::rename(config, repository / "blobs/1");
  fs::rename(weights, repository / "blobs/2");
  fs::create_symlink("../../blobs/1", snapshot / "config.json");
  fs::create_symlink("../../blobs/2", snapshot / "model.safetensors");
  const Model model = must(Model::load(snapshot));
  EXPECT_EQ(model.name(), "some-one/tiny-2");
  EXPECT_EQ(forecast(model, wave(40)), intact());
}

TEST_F(ChronosLoad, NeedsNoFileOnceLoaded) {
  const Model model = must(Model::load(folder.path()));
  fs::resize_file(weights, 0);  // Touching a mapping of it would now be a bus error.
  EXPECT_EQ(forecast(model, wave(40)), intact());
}

TEST_F(ChronosLoad, NamesWhatIsMissing) {
  EXPECT_THAT(error_of(Model::load(folder / "none")), HasSubstr("none: No such file"));
  EXPECT_THAT(error_of(Model::load(weights)), HasSubstr("neither a folder"));
  fs::remove(weights);
  EXPECT_THAT(error(), HasSubstr("model.safetensors: cannot be read: No such file"));
  fs::remove(config);
  EXPECT_THAT(error(), HasSubstr("has no config.json"));
}

TEST_F(ChronosLoad, RefusesWeightsThatDoNotFitTheConfig) {
  EXPECT_THAT(error_with_config("\"d_ff\": 32", "\"d_ff\": 64"),
              HasSubstr("hidden_layer.bias has the shape [32], but the config implies [64]"));
  EXPECT_THAT(error_with_config("\"num_layers\": 2", "\"num_layers\": 3"),
              AllOf(HasSubstr("encoder.block.2"), HasSubstr("is missing")));
  EXPECT_THAT(error_with_config("\"num_layers\": 2", "\"num_layers\": 1"),
              HasSubstr("more layers than the config's 1"));
  EXPECT_THAT(error_with_config("{", "["), HasSubstr("config.json: not valid JSON"));
}

TEST_F(ChronosLoad, RefusesAnOversizedConfig) {
  fs::resize_file(config, 2U << 20U);
  EXPECT_THAT(error(), HasSubstr("config.json is larger than 1 MiB"));
}

TEST_F(ChronosLoad, RefusesWeightsThatAreNotFinite) {
  set_first_value("encoder.block.1.layer.2.mlp.wo.weight", NAN);
  EXPECT_THAT(error(), HasSubstr("mlp.wo.weight holds values that are not finite"));
}

TEST_F(ChronosLoad, RefusesAForecastThatOverflowsForThatSeriesAlone) {
  set_first_value("output_patch_embedding.output_layer.bias", 600);  // sinh gives about 1e260.
  const Model model = must(Model::load(folder.path()));
  const auto results = must(model.predict(std::vector<Series>{{0, 1e100}, {0, 1}}, 12));
  EXPECT_EQ(error_of(results[0]), "the model's forecast is not finite");
  EXPECT_GT(must(results[1]).back().front(), 1e200);
}

TEST_F(ChronosLoad, RefusesFilesThatAreNotChronosExports) {
  const fs::path file = folder / "model.onnx";
  must(write_file(file, must(read_file(data("tiny-fixed.onnx"))).substr(0, 5000)));
  EXPECT_THAT(error_of(Model::load(file)), HasSubstr("model.onnx: ONNX Runtime: "));

  OnnxWriter echo;
  const Value context = echo.input<float>("context", {kAnySize, 512});
  must(write_file(file, OnnxWriter(echo).finish(context, "quantile_preds")));
  EXPECT_THAT(error_of(Model::load(file)), HasSubstr("no input group_ids"));

  echo.input<std::int64_t>("group_ids", {kAnySize});
  must(write_file(file, std::move(echo).finish(context, "quantile_preds")));
  EXPECT_THAT(error_of(Model::load(file)), HasSubstr("[1, 512], not [1, levels, 64]"));
}

TEST_F(ChronosLoad, RefusesOptionsThatMakeNoSense) {
  EXPECT_THAT(error_of(Model::load(folder.path(), {.threads = 0})), HasSubstr("1 thread"));
  EXPECT_THAT(error_of(Model::load(folder.path(), {.context_length = 0})), HasSubstr("context"));
  EXPECT_THAT(error_of(Model::load(data("tiny-fixed.onnx"), {.precision = Precision::kInt8})),
              HasSubstr("int8 needs a checkpoint"));
}

}  // namespace
}  // namespace na::chronos::fixtures
