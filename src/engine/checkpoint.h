#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.h"
#include "engine/sizer.h"

// A Sizer as bytes: one zstd frame, with its checksum, of what the `archive` members list.
namespace na::engine {

/// Raise it with any change to those lists, or to a struct in them, and go on reading the old
/// formats: tests/data/checkpoints has one of each.
inline constexpr std::int64_t kCheckpointFormat = 2;

struct Checkpoint {
  Sizer sizer;  ///< With default settings but for the model, until it is reconfigured.
  std::uint64_t source = 0;
  Instant saved_at;
};

/// `source` identifies the samples that it was fed. It must have had some.
std::string save_checkpoint(const Sizer& sizer, std::uint64_t source, Instant now);

Result<Checkpoint> load_checkpoint(std::string_view bytes, const forecast::Factory& forecasters,
                                   std::int64_t format = kCheckpointFormat);

}  // namespace na::engine
