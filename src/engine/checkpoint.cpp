#include "engine/checkpoint.h"

#include <zstd.h>

#include "base/archive.h"

namespace na::engine {
namespace {

/// A pod of 100 containers takes about half of this.
constexpr size_t kLargestContent = 1U << 20U;

std::string compress(std::string_view content) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(
      ZSTD_compress2(context.get(), frame.data(), frame.size(), content.data(), content.size()));
  return frame;
}

Result<std::string> decompress(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kLargestContent) return fail("it has no valid header");
  std::string content(size, '\0');
  const size_t read = ZSTD_decompress(content.data(), size, frame.data(), frame.size());
  if (ZSTD_isError(read) != 0) return fail("it is damaged: {}", ZSTD_getErrorName(read));
  return content;
}

}  // namespace

std::string save_checkpoint(const Sizer& sizer, std::uint64_t source, Instant now) {
  std::string content;
  Archive archive = Archive::writing(content);
  archive(source, now);
  const_cast<Sizer&>(sizer).archive(archive, now);
  return compress(content);
}

Result<Checkpoint> load_checkpoint(std::string_view bytes, const forecast::Factory& forecasters,
                                   std::int64_t format) {
  const std::string content = NA_TRY(decompress(bytes));
  Archive archive = Archive::reading(content, Archive::Trust::kForeign);
  archive.set_format(format);
  Checkpoint checkpoint{Sizer({}, forecasters)};
  archive(checkpoint.source, checkpoint.saved_at);
  checkpoint.sizer.archive(archive, checkpoint.saved_at);
  if (!archive.finished()) return fail("its content does not follow format {}", format);
  return checkpoint;
}

}  // namespace na::engine
