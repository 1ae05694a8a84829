#include "base/system.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include <malloc.h>
#include <sched.h>

#include "base/text.h"

namespace na {

std::string_view version() { return NA_VERSION; }

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing calls setenv.
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

int usable_cores() {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  // "QUOTA PERIOD" in cgroup v2, and two files in v1. No limit is "max" or -1.
  const auto text_of = [](const char* file) {
    return std::string(trim(read_file(fmt::format("/sys/fs/cgroup/{}", file)).value_or("")));
  };
  std::string limit = text_of("cpu.max");
  if (limit.empty())
    limit = text_of("cpu/cpu.cfs_quota_us") + ' ' + text_of("cpu/cpu.cfs_period_us");
  const std::int64_t quota = parse_integer(split(limit, ' ').front()).value_or(0);
  const std::int64_t period = parse_integer(split(limit, ' ').back()).value_or(0);
  if (quota <= 0 || period <= 0) return cores;
  return static_cast<int>(std::clamp<std::int64_t>(quota / period, 1, cores));
}

void keep_heap_compact() {
  mallopt(M_MMAP_THRESHOLD, 256 << 10);  // NOLINT(concurrency-mt-unsafe)
  // Each arena keeps its own peak, and by default there are eight for each of the node's cores.
  mallopt(M_ARENA_MAX, 4);  // NOLINT(concurrency-mt-unsafe)
}

std::string last_system_error() { return std::generic_category().message(errno); }

Result<std::string> read_file(const std::filesystem::path& path, size_t limit) {
  const auto too_large = [&] {
    return fail("{} is larger than {} MiB", printable(path.string()), limit >> 20U);
  };
  // A pipe has no size, so that is also checked while reading.
  std::error_code sizeless;
  if (std::filesystem::file_size(path, sizeless) > limit && !sizeless) return too_large();
  std::ifstream file(path, std::ios::binary);
  std::string content;
  std::array<char, 65536> buffer{};
  while (file) {
    file.read(buffer.data(), buffer.size());
    content.append(buffer.data(), file.gcount());
    if (content.size() > limit) return too_large();
  }
  if (!file.eof()) return fail("cannot read {}: {}", printable(path.string()), last_system_error());
  return content;
}

Result<> write_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) return fail("cannot create {}: {}", path.parent_path().string(), error.message());

  const std::filesystem::path partial = path.string() + ".part";
  std::ofstream file(partial, std::ios::binary);
  file << content;
  file.close();
  if (file) std::filesystem::rename(partial, path, error);
  if (file && !error) return {};
  const std::string cause = error ? error.message() : last_system_error();
  std::filesystem::remove(partial, error);
  return fail("cannot write {}: {}", path.string(), cause);
}

}  // namespace na
