#include "forecast/hub/file.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/system.h"

namespace na::hub {

File::File(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<File> File::append_to(const std::filesystem::path& path) {
  File file(path, open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0644));
  const off_t end = file.descriptor_ < 0 ? -1 : lseek(file.descriptor_, 0, SEEK_END);
  if (end < 0) return file.write_failure();
  file.size_ = end;
  return file;
}

Result<File> File::lock_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) return fail("cannot create {}: {}", path.string(), error.message());
  File folder(path, open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.descriptor_ < 0) return folder.write_failure();
  // Any other failure means a file system without locks, which is no reason to refuse.
  if (flock(folder.descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return fail("another download into {} is running", path.string());
  }
  return folder;
}

Result<> File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return write_failure();
    bytes.remove_prefix(written);
    size_ += written;
  }
  return {};
}

Result<> File::clear() {
  if (ftruncate(descriptor_, 0) != 0) return write_failure();
  size_ = 0;
  return {};
}

Result<> File::sync() const {
  if (fsync(descriptor_) != 0 && errno != EINVAL) return write_failure();
  return {};
}

std::unexpected<Error> File::write_failure() const {
  const std::string cause = last_system_error();
  return fail("cannot write {}: {}", path_.string(), cause);
}

}  // namespace na::hub
