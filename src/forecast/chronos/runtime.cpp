#include "forecast/chronos/runtime.h"

#include <dlfcn.h>

#include "base/text.h"

namespace na::chronos {
namespace {

constexpr const char* kLibrary = "libonnxruntime.so.1";

Result<Runtime> load() {
  void* library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message per thread.
  if (entry == nullptr) return fail("cannot load ONNX Runtime: {}", dlerror());

  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  Runtime runtime{base->GetApi(ORT_API_VERSION)};
  if (runtime.api == nullptr) {
    return fail("ONNX Runtime {} is too old: 1.{} is needed", base->GetVersionString(),
                ORT_API_VERSION);
  }
  // Failures come back as statuses; its own log would repeat them in a foreign format.
  runtime.environment =
      NA_TRY(runtime.ask<OrtEnv*>(&OrtApi::CreateEnv, ORT_LOGGING_LEVEL_FATAL, "chronos"));
  NA_TRY(runtime.check(runtime.api->DisableTelemetryEvents(runtime.environment)));
  return runtime;
}

}  // namespace

Result<Runtime> Runtime::get() {
  static const Result<Runtime> runtime = load();
  return runtime;
}

Result<> Runtime::check(OrtStatus* status) const {
  if (status == nullptr) return {};
  const Owned<OrtStatus> owned(status, api->ReleaseStatus);
  return fail("ONNX Runtime: {}", printable(api->GetErrorMessage(status), 500));
}

}  // namespace na::chronos
