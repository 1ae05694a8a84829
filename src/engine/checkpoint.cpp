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

/// What the sections are read into and written from.
struct Parts {
  estimate::WorkloadUsage& usage;
  sizing::EventHistory& events;
  Instant saved_at;
};

struct Section {
  std::string_view name;
  std::int64_t version;
  void (*archive)(Archive&, const Parts&);
};

constexpr auto kSections = std::to_array<Section>({
    {"usage", estimate::kUsageVersion,
     [](Archive& archive, const Parts& parts) {
       parts.usage.archive_model_and_clock(archive);
       parts.usage.archive_estimators(archive, parts.saved_at);
     }},
    {"events", 2, [](Archive& archive, const Parts& parts) { archive(parts.events); }},
    {"signals", 1,
     [](Archive& archive, const Parts& parts) { parts.usage.archive_signals(archive); }},
    {"load", 1, [](Archive& archive, const Parts& parts) { parts.usage.archive_load(archive); }},
    {"runs", 1, [](Archive& archive, const Parts& parts) { parts.usage.archive_runs(archive); }},
    {"start-ups", 1,
     [](Archive& archive, const Parts& parts) { parts.usage.archive_start_ups(archive); }},
    {"before-window", 1,
     [](Archive& archive, const Parts& parts) { parts.usage.archive_before_window(archive); }},
});

struct StoredSection {
  std::string name;
  std::int64_t version = 0;
  std::string bytes;
};

Result<> read_sections(Archive& archive, const Parts& parts) {
  std::vector<StoredSection> stored;
  archive(stored);
  for (const Section& section : kSections) {
    const auto found = std::ranges::find(stored, section.name, &StoredSection::name);
    if (found == stored.end()) continue;
    Archive part = Archive::reading(found->bytes, Archive::Trust::kForeign);
    part.set_version(found->version);
    part.require(found->version <= section.version);
    section.archive(part, parts);
    if (!part.finished())
      return fail("its section {} does not follow version {}", section.name, found->version);
  }
  return {};
}

/// Formats 1 and 2 have no sections. They hold those versions of usage and events, interleaved.
void read_early_format(Archive& archive, std::int64_t format, const Parts& parts) {
  archive.set_version(format);
  parts.usage.archive_model_and_clock(archive);
  archive(parts.events);
  parts.usage.archive_estimators(archive, parts.saved_at);
}

}  // namespace

std::string save_checkpoint(const Engine& engine, std::uint64_t source, Instant now) {
  // An Archive that writes changes nothing.
  const Parts parts{const_cast<estimate::WorkloadUsage&>(engine.usage()),
                    const_cast<sizing::EventHistory&>(engine.events()), now};
  std::vector<StoredSection> stored;
  for (const Section& section : kSections) {
    Archive part =
        Archive::writing(stored.emplace_back(std::string(section.name), section.version).bytes);
    section.archive(part, parts);
  }
  std::string content;
  Archive::writing(content)(source, now, stored);
  return compress(content);
}

Result<Checkpoint> load_checkpoint(std::string_view bytes, const forecast::Factory& forecasters,
                                   std::int64_t format) {
  constexpr std::int64_t kFirstWithSections = 3;
  const std::string content = NA_TRY(decompress(bytes));
  Archive archive = Archive::reading(content, Archive::Trust::kForeign);
  std::uint64_t source = 0;
  estimate::WorkloadUsage usage({}, forecasters);
  sizing::EventHistory events;
  Parts parts{usage, events};
  archive(source, parts.saved_at);
  if (format >= kFirstWithSections) {
    NA_TRY(read_sections(archive, parts));
  } else {
    read_early_format(archive, format, parts);
  }
  if (!archive.finished()) return fail("its content does not follow format {}", format);
  return Checkpoint{Engine(std::move(usage), std::move(events)), source, parts.saved_at};
}

}  // namespace na::engine
