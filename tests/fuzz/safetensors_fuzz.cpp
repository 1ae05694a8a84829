// Any file is either refused with a message, or one whose tensors read as the bytes they point at.

#include <cstdlib>

#include <unistd.h>

#include "forecast/chronos/safetensors.h"

namespace na::chronos {
namespace {

bool behaves(std::string_view bytes) {
  static const auto path =
      std::filesystem::temp_directory_path() / fmt::format("fuzz-{}.safetensors", getpid());
  std::ofstream(path, std::ios::binary) << bytes;
  auto file = Safetensors::open(path);
  std::filesystem::remove(path);
  if (!file) return !file.error().message.empty();

  for (const auto& [name, stored] : file->tensors()) {
    if (stored.offset + stored.size > bytes.size()) return false;
    const auto tensor = file->read(name, stored.shape);
    if (tensor && tensor->bytes() != bytes.substr(stored.offset, stored.size)) return false;
  }
  return true;
}

/// Mutation seldom keeps a header and its length in step, so each input is also tried as a header
/// with the right length before it and twelve bytes of data after it.
std::string as_header(std::string_view header) {
  const Tensor<std::int64_t> size{{}, {std::ssize(header)}};
  return fmt::format("{}{}twelve bytes", size.bytes(), header);
}

}  // namespace
}  // namespace na::chronos

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace na::chronos;
  if (!behaves({data, size}) || !behaves(as_header({data, size}))) std::abort();
  return 0;
}
