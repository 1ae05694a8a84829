#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "base/result.h"

namespace na::exports {

/// Changes to files, held back until all of them are known.
class FileEdits {
 public:
  /// What the file would hold with the changes so far; empty if it does not exist.
  Result<std::string> read(const std::filesystem::path& path) const;
  void put(const std::filesystem::path& path, std::string text) { texts_[path] = std::move(text); }

  /// A unified diff, by the `diff` program.
  Result<std::string> diff() const;
  /// Keeps each file's permissions and links. Returns how many it has changed.
  Result<size_t> write() const;

 private:
  std::map<std::filesystem::path, std::string> texts_;
};

}  // namespace na::exports
