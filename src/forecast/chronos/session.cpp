#include "forecast/chronos/session.h"

#include "forecast/chronos/runtime.h"

namespace na::chronos {
namespace {

Result<Owned<OrtSessionOptions>> session_options(const Runtime& ort, int threads) {
  auto options = NA_TRY(ort.create(&OrtApi::ReleaseSessionOptions, &OrtApi::CreateSessionOptions));
  NA_TRY(ort.check(ort.api->SetIntraOpNumThreads(options.get(), threads)));
  // Threads that spin while they wait would spend the container's CPU quota on nothing.
  NA_TRY(ort.check(
      ort.api->AddSessionConfigEntry(options.get(), "session.intra_op.allow_spinning", "0")));
  // It would keep a plan for each shape of input it ever sees.
  NA_TRY(ort.check(ort.api->DisableMemPattern(options.get())));
  return options;
}

Result<Shape> shape_of(const Runtime& ort, const OrtTensorTypeAndShapeInfo* tensor) {
  Shape shape(NA_TRY(ort.ask<size_t>(&OrtApi::GetDimensionsCount, tensor)));
  NA_TRY(ort.check(ort.api->GetDimensions(tensor, shape.data(), shape.size())));
  return shape;
}

/// The runtime reads the values where they are, and does not write to its inputs.
template <class T>
Result<Owned<OrtValue>> lend(const Runtime& ort, const Tensor<T>& tensor) {
  const auto memory = NA_TRY(ort.create(&OrtApi::ReleaseMemoryInfo, &OrtApi::CreateCpuMemoryInfo,
                                        OrtDeviceAllocator, OrtMemTypeDefault));
  return ort.create(&OrtApi::ReleaseValue, &OrtApi::CreateTensorWithDataAsOrtValue, memory.get(),
                    const_cast<T*>(tensor.values.data()), tensor.bytes().size(),
                    tensor.shape.data(), tensor.shape.size(),
                    static_cast<ONNXTensorElementDataType>(kOnnxType<T>));
}

Result<Tensor<float>> copy_floats(const Runtime& ort, OrtValue* value) {
  const auto info = NA_TRY(
      ort.create(&OrtApi::ReleaseTensorTypeAndShapeInfo, &OrtApi::GetTensorTypeAndShape, value));
  const auto type =
      NA_TRY(ort.ask<ONNXTensorElementDataType>(&OrtApi::GetTensorElementType, info.get()));
  if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) return fail("the output is not 32-bit floats");
  const size_t count = NA_TRY(ort.ask<size_t>(&OrtApi::GetTensorShapeElementCount, info.get()));
  const auto* first =
      static_cast<const float*>(NA_TRY(ort.ask<void*>(&OrtApi::GetTensorMutableData, value)));
  Shape shape = NA_TRY(shape_of(ort, info.get()));
  return Tensor<float>{std::move(shape), {first, first + count}};
}

Result<std::string> input_name(const Runtime& ort, const OrtSession* session, size_t index) {
  auto* allocator = NA_TRY(ort.ask<OrtAllocator*>(&OrtApi::GetAllocatorWithDefaultOptions));
  char* allocated = NA_TRY(ort.ask<char*>(&OrtApi::SessionGetInputName, session, index, allocator));
  std::string name = allocated;
  allocator->Free(allocator, allocated);
  return name;
}

Result<Shape> input_shape(const Runtime& ort, const OrtSession* session, size_t index) {
  const auto type = NA_TRY(
      ort.create(&OrtApi::ReleaseTypeInfo, &OrtApi::SessionGetInputTypeInfo, session, index));
  const auto* tensor = NA_TRY(
      ort.ask<const OrtTensorTypeAndShapeInfo*>(&OrtApi::CastTypeInfoToTensorInfo, type.get()));
  if (tensor == nullptr) return fail("input {} is not a tensor", index);
  return shape_of(ort, tensor);
}

}  // namespace

struct Session::Loaded {
  Runtime ort;
  Owned<OrtSession> session;
};

Session::Session(std::unique_ptr<Loaded> loaded) : loaded_(std::move(loaded)) {}
Session::Session(Session&&) noexcept = default;
Session& Session::operator=(Session&&) noexcept = default;
Session::~Session() = default;

Result<Session> Session::from_file(const std::filesystem::path& path, int threads) {
  const Runtime ort = NA_TRY(Runtime::get());
  const auto options = NA_TRY(session_options(ort, threads));
  auto session = NA_TRY(ort.create(&OrtApi::ReleaseSession, &OrtApi::CreateSession, ort.environment,
                                   path.c_str(), options.get()));
  return Session(std::make_unique<Loaded>(ort, std::move(session)));
}

Result<Session> Session::from_bytes(std::string_view model, const std::filesystem::path& folder,
                                    int threads) {
  const Runtime ort = NA_TRY(Runtime::get());
  const auto options = NA_TRY(session_options(ort, threads));
  NA_TRY(ort.check(ort.api->AddSessionConfigEntry(
      options.get(), "session.model_external_initializers_file_folder_path", folder.c_str())));
  auto session = NA_TRY(ort.create(&OrtApi::ReleaseSession, &OrtApi::CreateSessionFromArray,
                                   ort.environment, model.data(), model.size(), options.get()));
  return Session(std::make_unique<Loaded>(ort, std::move(session)));
}

Result<std::map<std::string, Shape>> Session::inputs() const {
  const auto& [ort, session] = *loaded_;
  std::map<std::string, Shape> shapes;
  const size_t count = NA_TRY(ort.ask<size_t>(&OrtApi::SessionGetInputCount, session.get()));
  for (size_t index = 0; index < count; ++index) {
    const std::string name = NA_TRY(input_name(ort, session.get(), index));
    shapes[name] = NA_TRY(input_shape(ort, session.get(), index));
  }
  return shapes;
}

Result<Tensor<float>> Session::run(std::span<const Input> inputs, const char* output) const {
  const Runtime& ort = loaded_->ort;
  std::vector<Owned<OrtValue>> lent;
  std::vector<const OrtValue*> values;
  std::vector<const char*> names;
  for (const auto& [name, tensor] : inputs) {
    lent.push_back(NA_TRY(std::visit([&](const auto& any) { return lend(ort, any); }, tensor)));
    values.push_back(lent.back().get());
    names.push_back(name);
  }
  const auto result =
      NA_TRY(ort.create(&OrtApi::ReleaseValue, &OrtApi::Run, loaded_->session.get(), nullptr,
                        names.data(), values.data(), values.size(), &output, size_t{1}));
  return copy_floats(ort, result.get());
}

}  // namespace na::chronos
