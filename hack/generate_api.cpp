// Writes the generated files below the folder given as the argument.

#include "api/crd/definition.h"
#include "base/system.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const std::filesystem::path root = argc > 1 ? argv[1] : ".";
  for (const auto& [path, content] : na::api::generated_files()) {
    if (const auto written = na::write_file(root / path, content); !written) {
      fmt::println(stderr, "error: {}", written.error().message);
      return 1;
    }
  }
}
