#include "forecast/chronos/network.h"

#include <cmath>
#include <limits>

#include "forecast/chronos/layers.h"

namespace na::chronos {
namespace {

class Network {
 public:
  Network(const Config& config, Safetensors& weights, Precision precision)
      : config_(config), weights_(weights), layers_(graph_, weights, config, precision) {}

  Result<std::string> build() && {
    Value x = graph_.input<float>(kPatchesInput, {kAnySize, kAnySize, config_.patch_features()});
    x = NA_TRY(patch_embedding(x, {"input_patch_embedding", config_.patch_features(), width()}));
    if (config_.register_token) x = NA_TRY(with_register_token(x));
    for (int layer = 0; layer < config_.layers; ++layer) {
      const auto part = [&](int n) { return fmt::format("encoder.block.{}.layer.{}", layer, n); };
      x = NA_TRY(time_attention(x, part(0), layer + 1 == config_.layers));
      x = NA_TRY(group_attention(x, part(1)));
      x = NA_TRY(feed_forward(x, part(2)));
    }
    x = NA_TRY(layers_.norm(x, "encoder.final_layer_norm"));
    const int outputs = static_cast<int>(config_.levels.size()) * config_.patch_size;
    x = NA_TRY(patch_embedding(x, {"output_patch_embedding", width(), outputs}));
    return std::move(graph_).finish(x, kQuantilesOutput);
  }

 private:
  int width() const { return config_.width; }

  Linear into_heads(const std::string& layer, std::string_view part) const {
    return {fmt::format("{}.self_attention.{}", layer, part), width(),
            config_.heads * config_.head_width};
  }

  Linear out_of_heads(const std::string& layer) const {
    return {layer + ".self_attention.o", config_.heads * config_.head_width, width()};
  }

  Result<Value> patch_embedding(const Value& x, const Linear& block) {
    const auto& [name, inputs, outputs] = block;
    const int hidden = config_.hidden_width;
    Value deep = NA_TRY(layers_.affine(x, {name + ".hidden_layer", inputs, hidden}));
    deep = layers_.activation(deep);
    deep = NA_TRY(layers_.affine(deep, {name + ".output_layer", hidden, outputs}));
    const Value direct = NA_TRY(layers_.affine(x, {name + ".residual_layer", inputs, outputs}));
    return graph_.node("Add", {deep, direct});
  }

  Result<Value> with_register_token(const Value& x) {
    const auto table = NA_TRY(weights_.read("shared.weight", {2, width()}));
    const Tensor<float> token{{width()}, {table.values.begin() + width(), table.values.end()}};
    const Value series = graph_.node("Shape", {x}, {{"end", 1}});
    const Value shape = graph_.node("Concat", {series, graph_.integers({1, 1})}, {{"axis", 0}});
    const Value tokens = graph_.node("Expand", {graph_.constant(token), shape});
    return graph_.node("Concat", {tokens, x}, {{"axis", 1}});
  }

  /// Nothing reads the context's tokens after the last attention, so from there only the future's
  /// are computed.
  Result<Value> time_attention(const Value& x, const std::string& name, bool last) {
    const auto kept = [&](const Value& tokens) { return last ? future_of(tokens) : tokens; };
    const Value normed = NA_TRY(layers_.norm(x, name + ".layer_norm"));
    const Value keys = NA_TRY(layers_.linear(normed, into_heads(name, "k")));
    const Value values = NA_TRY(layers_.linear(normed, into_heads(name, "v")));
    const Value queries = NA_TRY(layers_.linear(kept(normed), into_heads(name, "q")));
    const Value mixed = graph_.node(
        "Attention",
        {rotate(queries, kept(cosines_), kept(sines_)), rotate(keys, cosines_, sines_), values},
        {{"q_num_heads", config_.heads}, {"kv_num_heads", config_.heads}, {"scale", 1.0F}});
    return graph_.node("Add", {kept(x), NA_TRY(layers_.linear(mixed, out_of_heads(name)))});
  }

  /// A series alone in its group attends only to itself, whatever its queries and keys are.
  Result<Value> group_attention(const Value& x, const std::string& name) {
    const Value normed = NA_TRY(layers_.norm(x, name + ".layer_norm"));
    return graph_.node(
        "Add", {x, NA_TRY(layers_.linear_pair(normed, into_heads(name, "v"), out_of_heads(name)))});
  }

  Result<Value> feed_forward(const Value& x, const std::string& name) {
    Value y = NA_TRY(layers_.norm(x, name + ".layer_norm"));
    y = NA_TRY(layers_.linear(y, {name + ".mlp.wi", width(), config_.hidden_width}));
    y = layers_.activation(y);
    y = NA_TRY(layers_.linear(y, {name + ".mlp.wo", config_.hidden_width, width()}));
    return graph_.node("Add", {x, y});
  }

  Value rotate(const Value& x, const Value& cosines, const Value& sines) {
    return graph_.node("RotaryEmbedding", {x, cosines, sines}, {{"num_heads", config_.heads}});
  }

  Value future_of(const Value& x) {
    const Value end = graph_.integers({std::numeric_limits<std::int64_t>::max()});
    return graph_.node("Slice", {x, future_start_, end, graph_.integers({1})});
  }

  Value rotation_angles() {
    Tensor<float> frequencies{{config_.head_width / 2}, {}};
    for (int feature = 0; feature < config_.head_width; feature += 2) {
      const double exponent = -static_cast<double>(feature) / config_.head_width;
      frequencies.values.push_back(static_cast<float>(std::pow(config_.rope_theta, exponent)));
    }
    const Value positions = graph_.input<float>(kPositionsInput, {kAnySize, kAnySize, 1});
    return graph_.node("Mul", {positions, graph_.constant(frequencies)});
  }

  const Config& config_;
  Safetensors& weights_;
  OnnxWriter graph_;
  Layers layers_;
  Value future_start_ = graph_.input<std::int64_t>(kFutureStartInput, {1});
  Value angles_ = rotation_angles();
  Value cosines_ = graph_.node("Cos", {angles_});
  Value sines_ = graph_.node("Sin", {angles_});
};

}  // namespace

Result<std::string> build_network(const Config& config, Safetensors& weights, Precision precision) {
  const auto beyond = fmt::format("encoder.block.{}.layer.0.layer_norm.weight", config.layers);
  if (weights.tensors().contains(beyond)) {
    return fail("it has more layers than the config's {}", config.layers);
  }
  return Network(config, weights, precision).build();
}

}  // namespace na::chronos
