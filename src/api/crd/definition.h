#pragma once

#include <string>
#include <vector>

namespace na::api {

struct GeneratedFile {
  std::string path;  ///< From the root of the repository.
  std::string content;
};

/// The CRDs and their reference page, all made from the `describe` functions.
std::vector<GeneratedFile> generated_files();

}  // namespace na::api
