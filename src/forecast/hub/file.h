#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/result.h"

namespace na::hub {

/// An open file or folder, with what iostreams lack: locks, truncation and syncing.
class File {
 public:
  /// Creates the file if it is missing.
  static Result<File> append_to(const std::filesystem::path& path);
  /// Creates the folder if it is missing, and keeps other downloads out while the result lives.
  static Result<File> lock_folder(const std::filesystem::path& path);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  const std::filesystem::path& path() const { return path_; }
  std::uint64_t size() const { return size_; }

  Result<> append(std::string_view bytes);
  Result<> clear();
  Result<> sync() const;

 private:
  File(std::filesystem::path path, int descriptor);
  std::unexpected<Error> write_failure() const;

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace na::hub
