#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace na::hub {

/// The hub names a large file by its SHA-256, and a small one by its Git blob id. The length tells
/// which.
struct Checksum {
  std::string hex;

  /// Nothing unless the entity tag is one of the two.
  static std::optional<Checksum> from_etag(std::string_view etag);

  /// The file's checksum of the same kind as this one.
  Result<Checksum> of(const std::filesystem::path& file) const;

  bool operator==(const Checksum&) const = default;
};

std::string sha256(std::string_view bytes);

}  // namespace na::hub
