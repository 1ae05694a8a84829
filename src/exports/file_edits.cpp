#include "exports/file_edits.h"

#include <unistd.h>

#include "base/process.h"
#include "base/system.h"
#include "base/text.h"

namespace na::exports {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code unknown;
  return fs::exists(path, unknown) || unknown;
}

Result<std::string> text_on_disk(const fs::path& path) {
  return is_present(path) ? read_file(path) : "";
}

Result<std::string> diff_with(const fs::path& path, const fs::path& next, std::string_view text) {
  NA_TRY(write_file(next, text));
  const std::string before = is_present(path) ? fs::absolute(path).string() : "/dev/null";
  const std::string label = path.lexically_normal().string();
  const Finished diff = NA_TRY(run({{"diff", "-u", "--label", is_present(path) ? label : before,
                                     "--label", label, before, next}},
                                   1min));
  if (diff.exit_code > 1) return fail("diff failed: {}", trim(diff.err));
  return diff.out;
}

}  // namespace

Result<std::string> FileEdits::read(const fs::path& path) const {
  const auto known = texts_.find(path);
  return known != texts_.end() ? known->second : text_on_disk(path);
}

Result<std::string> FileEdits::diff() const {
  std::string folder = environment("TMPDIR").value_or("/tmp") + "/neural-autoscaler-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return fail("cannot create {}: {}", folder, last_system_error());
  Result<std::string> all;
  for (const auto& [path, text] : texts_) {
    all = all.and_then([&](const std::string& so_far) {
      return diff_with(path, folder + "/next", text).transform([&](const std::string& one) {
        return so_far + one;
      });
    });
  }
  std::error_code ignored;
  fs::remove_all(folder, ignored);
  return all;
}

Result<size_t> FileEdits::write() const {
  size_t written = 0;
  for (const auto& [path, text] : texts_) {
    if (NA_TRY(text_on_disk(path)) == text) continue;
    std::error_code absent;
    const fs::path real = is_present(path) ? fs::canonical(path, absent) : path;
    const fs::perms permissions = fs::status(real, absent).permissions();
    NA_TRY(write_file(real, text));
    if (!absent) fs::permissions(real, permissions, absent);
    ++written;
  }
  return written;
}

}  // namespace na::exports
