#pragma once

#include "base/result.h"
#include "engine/engine.h"

// An Engine as bytes: one zstd frame, with its checksum, of named sections that each have a
// version.
//
// A new feature adds a section, which needs no new format: a release skips sections that it does
// not know, and does without those that are missing. A change within a section raises its version
// and the format too, so that an older release leaves the checkpoint alone. Every earlier version
// must still be read: tests/data/checkpoints has a file of each format.

namespace na::engine {

inline constexpr std::int64_t kCheckpointFormat = 3;

struct Checkpoint {
  Engine engine;  ///< With default settings but for the model, until it is reconfigured.
  std::uint64_t source = 0;
  Instant saved_at;
};

/// `source` identifies the samples that it was fed. It must have had some.
std::string save_checkpoint(const Engine& engine, std::uint64_t source, Instant now);

/// `format` is stored beside the bytes.
Result<Checkpoint> load_checkpoint(std::string_view bytes, const forecast::Factory& forecasters,
                                   std::int64_t format = kCheckpointFormat);

}  // namespace na::engine
