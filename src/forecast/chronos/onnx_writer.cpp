#include "forecast/chronos/onnx_writer.h"

namespace na::chronos {
namespace {

constexpr int kIrVersion = 11;
constexpr int kOpset = 23;
constexpr std::string_view kRuntimeDomain = "com.microsoft";

// Field numbers, from onnx.proto.
struct ModelField {
  static constexpr int kIrVersion = 1, kGraph = 7, kOpset = 8;
};
struct GraphField {
  static constexpr int kNode = 1, kName = 2, kInitializer = 5, kInput = 11, kOutput = 12;
};
struct NodeField {
  static constexpr int kInput = 1, kOutput = 2, kOperation = 4, kAttribute = 5, kDomain = 7;
};
struct AttributeField {
  static constexpr int kName = 1, kFloat = 2, kInteger = 3, kString = 4, kType = 20;
};
struct TensorField {
  static constexpr int kSize = 1, kType = 2, kName = 8, kBytes = 9, kExternal = 13, kLocation = 14;
};

Message key_value(std::string_view key, std::string_view value) {
  return Message().bytes(1, key).bytes(2, value);
}

Message opset(std::string_view domain, int version) {
  return Message().bytes(1, domain).integer(2, version);
}

/// A ValueInfoProto, from the TypeProto.Tensor within it.
Message declaration(std::string_view name, const Message& tensor_type) {
  return Message().bytes(1, name).message(2, Message().message(1, tensor_type));
}

Message tensor_head(std::string_view name, int type, const Shape& shape) {
  Message tensor;
  for (const std::int64_t size : shape) tensor.integer(TensorField::kSize, size);
  return tensor.integer(TensorField::kType, type).bytes(TensorField::kName, name);
}

Message encode(const Attribute& attribute) {
  using Field = AttributeField;
  Message encoded = Message().bytes(Field::kName, attribute.name);
  if (const auto* real = std::get_if<float>(&attribute.value)) {
    return encoded.real(Field::kFloat, *real).integer(Field::kType, 1);
  }
  if (const auto* integer = std::get_if<int>(&attribute.value)) {
    return encoded.integer(Field::kInteger, *integer).integer(Field::kType, 2);
  }
  return encoded.bytes(Field::kString, std::get<std::string_view>(attribute.value))
      .integer(Field::kType, 3);
}

}  // namespace

Value OnnxWriter::input(std::string_view name, int type, const Shape& shape) {
  Message sizes;
  for (const std::int64_t size : shape) {
    sizes.message(1, size == kAnySize ? Message() : Message().integer(1, size));
  }
  graph_.message(GraphField::kInput,
                 declaration(name, Message().integer(1, type).message(2, sizes)));
  return Value(name);
}

Value OnnxWriter::constant(int type, const Shape& shape, std::string_view bytes) {
  Value name = next_name();
  graph_.message(GraphField::kInitializer,
                 tensor_head(name, type, shape).bytes(TensorField::kBytes, bytes));
  return name;
}

Value OnnxWriter::external(const Shape& shape, std::string_view file, std::uint64_t offset) {
  Value name = next_name();
  graph_.message(GraphField::kInitializer,
                 tensor_head(name, kOnnxType<float>, shape)
                     .message(TensorField::kExternal, key_value("location", file))
                     .message(TensorField::kExternal, key_value("offset", std::to_string(offset)))
                     .integer(TensorField::kLocation, 1));
  return name;
}

Value OnnxWriter::node(std::string_view operation, std::initializer_list<Value> inputs,
                       std::initializer_list<Attribute> attributes) {
  Message node;
  if (operation.starts_with(kRuntimeDomain)) {
    node.bytes(NodeField::kDomain, kRuntimeDomain);
    operation.remove_prefix(kRuntimeDomain.size() + 1);
  }
  Value name = next_name();
  node.bytes(NodeField::kOperation, operation).bytes(NodeField::kOutput, name);
  for (const Value& input : inputs) node.bytes(NodeField::kInput, input);
  for (const Attribute& each : attributes) node.message(NodeField::kAttribute, encode(each));
  graph_.message(GraphField::kNode, node);
  return name;
}

std::string OnnxWriter::finish(const Value& result, std::string_view output_name) && {
  graph_.message(GraphField::kNode, Message()
                                        .bytes(NodeField::kOperation, "Identity")
                                        .bytes(NodeField::kInput, result)
                                        .bytes(NodeField::kOutput, output_name));
  graph_.message(GraphField::kOutput,
                 declaration(output_name, Message().integer(1, kOnnxType<float>)));
  graph_.bytes(GraphField::kName, "graph");
  return Message()
      .integer(ModelField::kIrVersion, kIrVersion)
      .message(ModelField::kOpset, opset("", kOpset))
      .message(ModelField::kOpset, opset(kRuntimeDomain, 1))
      .bytes(ModelField::kGraph, graph_.take())
      .take();
}

}  // namespace na::chronos
