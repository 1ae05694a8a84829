#include <algorithm>
#include <cmath>
#include <optional>

#include <fmt/ranges.h>

#include "forecast/chronos/engine.h"
#include "forecast/chronos/session.h"

namespace na::chronos {
namespace {

// An export carries no config. These hold for both published models.
constexpr int kPatch = 16;
constexpr int kLongestExportedContext = 8192;
constexpr int kLongestHorizon = 1024;

/// How many samples go in and how many steps come out of one run.
struct Window {
  std::int64_t past = 512;
  std::int64_t future = 64;
};

std::int64_t whole_patches(std::int64_t samples) {
  return (samples + kPatch - 1) / kPatch * kPatch;
}

Result<std::vector<double>> published_levels(std::int64_t count) {
  if (count == 13) {
    return std::vector{0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99};
  }
  if (count == 21) {
    return std::vector{0.01, 0.05, 0.1,  0.15, 0.2,  0.25, 0.3,  0.35, 0.4,  0.45, 0.5,
                       0.55, 0.6,  0.65, 0.7,  0.75, 0.8,  0.85, 0.9,  0.95, 0.99};
  }
  return fail("it gives {} quantiles; only the levels of 13 and of 21 are known", count);
}

class Export final : public Engine {
 public:
  explicit Export(Session session) : session_(std::move(session)) {}

  /// Tracing can freeze a size that the file still declares as variable, so each is tried.
  Result<> learn_interface() {
    declared_ = NA_TRY(session_.inputs());
    for (const char* name : {"context", "group_ids"}) {
      if (!declared_.contains(name)) return fail("not a Chronos-2 export: no input {}", name);
    }
    fixed_.past = declared_size("context", 1).value_or(fixed_.past);
    fixed_.future = declared_size("future_covariates", 1).value_or(fixed_.future);
    if (fixed_.past > kLongestExportedContext || fixed_.future > kLongestHorizon) {
      return fail("not a Chronos-2 export: its inputs are too long");
    }
    limits_.levels = NA_TRY(published_levels(NA_TRY(probe(1, fixed_))));
    any_past_ = probe(1, {fixed_.past + kPatch, fixed_.future}).has_value();
    any_future_ = probe(1, {fixed_.past, fixed_.future + kPatch}).has_value();
    limits_.context = any_past_ ? kLongestExportedContext : static_cast<int>(fixed_.past);
    limits_.horizon = any_future_ ? kLongestHorizon : static_cast<int>(fixed_.future);
    if (!probe(3, fixed_)) limits_.batch_tokens = 1;
    return {};
  }

  Limits limits() const override { return limits_; }

  size_t tokens(const Context& context, int horizon) const override {
    const auto [past, future] = window(context, horizon);
    return (past + future) / kPatch + 1;
  }

  Result<std::vector<Quantiles>> run(Batch batch, int horizon) const override {
    const auto output = NA_TRY(infer(batch, window(*batch.front(), horizon)));
    if (output.shape[1] != std::ssize(limits_.levels)) return fail("its quantiles changed");
    std::vector<Quantiles> forecasts;
    auto next = output.values.begin();
    for (const Context* context : batch) {
      // The export standardises again, which changes only a constant: it scales that by itself.
      const double unit = context->constant ? context->deviation : 1;
      for (auto& level : forecasts.emplace_back(limits_.levels.size())) {
        for (const float value : std::span(next, horizon)) level.push_back(value / unit);
        next += output.shape[2];
      }
    }
    return forecasts;
  }

 private:
  std::optional<std::int64_t> declared_size(const std::string& name, size_t axis) const {
    const auto found = declared_.find(name);
    if (found == declared_.end() || axis >= found->second.size()) return std::nullopt;
    return found->second[axis] > 0 ? std::optional(found->second[axis]) : std::nullopt;
  }

  Window window(const Context& context, int horizon) const {
    return {any_past_ ? whole_patches(std::ssize(context.scores)) : fixed_.past,
            any_future_ ? whole_patches(horizon) : fixed_.future};
  }

  /// Padding and the unknown future are NaN, since the export would take zeros for usage. Each
  /// series has its own group, since those in one group inform each other.
  std::vector<Input> inputs(Batch batch, Window window) const {
    const std::int64_t rows = std::ssize(batch);
    Tensor<float> context{{rows, window.past}, {}};
    Tensor<float> mask = context;
    Tensor<std::int64_t> groups{{rows}, {}};
    for (const Context* series : batch) {
      groups.values.push_back(std::ssize(groups.values));
      for (std::int64_t index = 0; index < window.past; ++index) {
        context.values.push_back(static_cast<float>(series->padded(index, window.past)));
        mask.values.push_back(std::isnan(context.values.back()) ? 0 : 1);
      }
    }
    const Tensor<float> future{{rows, window.future}, std::vector(rows * window.future, NAN)};
    const auto count = declared_.find("num_output_patches");
    const Shape one(count == declared_.end() ? 0 : count->second.size(), 1);  // Scalar or [1].
    std::vector<Input> all{
        {"context", context},
        {"group_ids", groups},
        {"attention_mask", mask},
        {"future_covariates", future},
        {"num_output_patches", Tensor<std::int64_t>{one, {window.future / kPatch}}}};
    // Exporters drop the inputs that tracing turned into constants.
    std::erase_if(all, [&](const Input& input) { return !declared_.contains(input.name); });
    return all;
  }

  /// [series, levels, steps]
  Result<Tensor<float>> infer(Batch batch, Window window) const {
    auto output = NA_TRY(session_.run(inputs(batch, window), "quantile_preds"));
    const Shape& shape = output.shape;
    if (shape.size() != 3 || shape[0] != std::ssize(batch) || shape[2] != window.future) {
      return fail("quantile_preds has the shape {}, not [{}, levels, {}]", shape, batch.size(),
                  window.future);
    }
    return output;
  }

  /// Forecasts a short series with a gap, and gives the number of levels.
  Result<std::int64_t> probe(size_t rows, Window window) const {
    const Context context{.scores = {-1, NAN, 1}};
    const auto output = NA_TRY(infer(std::vector(rows, &context), window));
    if (!std::ranges::all_of(output.values, [](float value) { return std::isfinite(value); })) {
      return fail("its forecast of a series with gaps is not finite");
    }
    return output.shape[1];
  }

  Session session_;
  std::map<std::string, Shape> declared_;
  Window fixed_;
  bool any_past_ = false;
  bool any_future_ = false;
  Limits limits_;
};

}  // namespace

Result<std::unique_ptr<Engine>> load_export(const std::filesystem::path& file,
                                            const Options& options) {
  if (options.precision != Precision::kFp32) return fail("int8 needs a checkpoint, not an export");
  auto engine = std::make_unique<Export>(NA_TRY(Session::from_file(file, options.threads)));
  NA_TRY(engine->learn_interface());
  return engine;
}

}  // namespace na::chronos
