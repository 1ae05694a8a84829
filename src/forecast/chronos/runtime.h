#pragma once

#include <memory>

#include <onnxruntime_c_api.h>

#include "base/result.h"

namespace na::chronos {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// ONNX Runtime's C API. The library is not linked, so a process that never asks for it pays
/// nothing.
struct Runtime {
  const OrtApi* api = nullptr;
  OrtEnv* environment = nullptr;

  /// The first call loads the library from the binary's RUNPATH. It is never unloaded.
  static Result<Runtime> get();

  /// Takes ownership of `status`.
  Result<> check(OrtStatus* status) const;

  /// Calls a function whose last parameter receives its result.
  template <class T, class Function, class... Args>
  Result<T> ask(Function OrtApi::* function, Args... args) const {
    T result{};
    NA_TRY(check((api->*function)(args..., &result)));
    return result;
  }

  /// The same, for a result that has to be released.
  template <class T, class Function, class... Args>
  Result<Owned<T>> create(void (*OrtApi::*release)(T*), Function OrtApi::* function,
                          Args... args) const {
    return Owned<T>(NA_TRY(ask<T*>(function, args...)), api->*release);
  }
};

}  // namespace na::chronos
