// Content that passes for a checkpoint can be fed a sample, planned with, and saved again.

#include <cstdlib>

#include <zstd.h>

#include "engine/checkpoint.h"

namespace na {
namespace {

/// No mutation would get past the checksum, so an input that is no frame is made into one.
std::string framed(std::string_view content) {
  if (ZSTD_getFrameContentSize(content.data(), content.size()) != ZSTD_CONTENTSIZE_ERROR)
    return std::string(content);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), -5));
  return frame;
}

bool behaves(std::string_view bytes, std::int64_t format) {
  auto checkpoint = engine::load_checkpoint(framed(bytes), forecast::without_model, format);
  if (!checkpoint) return !checkpoint.error().message.empty();
  engine::Engine& loaded = checkpoint->engine;
  const model::Target target{.pods = {std::make_shared<model::Pod>(
                                 model::Pod{.name = "api-0000",
                                            .containers = {{"app", {}, {{100}, {model::kGi}}}},
                                            .running = true})}};
  const Instant now(1'768'781'400s);
  loaded.observe({now, {{"api-0000", "app", {100, 1e8}}}}, &target);
  return decide(loaded.snapshot({target}, {}, now), now).resizes.size() == 1 &&
         !save_checkpoint(loaded, 0, now).empty();
}

}  // namespace
}  // namespace na

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  for (std::int64_t format = 1; format <= na::engine::kCheckpointFormat; ++format) {
    if (!na::behaves({data, size}, format)) std::abort();
  }
  return 0;
}
