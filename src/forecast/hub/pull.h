#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "base/time.h"

/// Fetches checkpoints from the Hugging Face hub, or from a mirror of it.
namespace na::hub {

inline constexpr std::string_view kDefaultModel = "autogluon/chronos-2-small";

struct Source {
  std::string name;  ///< "owner/name"
  std::string revision = "main";
  std::string weights_sha256;  ///< Empty: whatever the hub says.

  /// The official models come with their revision and checksum pinned.
  static Result<Source> named(std::string_view name);
};

struct Progress {
  std::string_view file;
  std::uint64_t done = 0;  ///< Bytes, including those that an earlier attempt fetched.
  std::optional<std::uint64_t> total;
};

struct Options {
  std::string endpoint = "https://huggingface.co";
  std::string token;                                 ///< For private models.
  std::function<void(const Progress&)> on_progress;  ///< Called often, on the caller's thread.
  Duration stall_timeout = 60s;                      ///< Silence that ends an attempt.
  Duration first_retry_delay = 1s;                   ///< Doubles while attempts gain nothing.
};

enum class Verified : std::uint8_t { kPinnedChecksum, kHubChecksum, kNo };

struct PulledFile {
  std::string name;
  std::uint64_t size = 0;
  bool already_there = false;
  Verified verified = Verified::kNo;
};

/// Puts model.safetensors and config.json in `folder`, which it creates. Neither appears or
/// changes until both are complete and verified, and the next call resumes an interrupted one.
Result<std::vector<PulledFile>> pull(const Source& source, const std::filesystem::path& folder,
                                     const Options& options = {}, const std::stop_token& stop = {});

}  // namespace na::hub
