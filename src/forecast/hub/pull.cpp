#include "forecast/hub/pull.h"

#include "forecast/hub/remote.h"
#include "http/url.h"

namespace na::hub {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWeights = "model.safetensors";
constexpr const char* kConfig = "config.json";

/// A verified file that waits to be renamed, unless it was there already.
struct Staged {
  PulledFile file;
  fs::path path;
};

/// The weights first: a folder counts as a checkpoint once it has its config.
Result<std::vector<RemoteFile>> describe_revision(Remote& remote, const std::string& base) {
  RemoteFile weights = NA_TRY(remote.describe(base, kWeights));
  RemoteFile config = NA_TRY(remote.describe(base, kConfig));
  return std::vector{std::move(weights), std::move(config)};
}

Result<std::vector<RemoteFile>> describe(Remote& remote, const Source& source,
                                         std::string_view endpoint) {
  NA_TRY(within("the hub's endpoint", http::Url::parse(endpoint)));
  while (endpoint.ends_with('/')) endpoint.remove_suffix(1);
  const std::string base = fmt::format("{}/{}/resolve/", endpoint, source.name);
  auto files = describe_revision(remote, base + source.revision);
  // Some mirrors keep only the main branch. The pinned checksum decides whether that will do.
  if (!files && files.error().status == 404 && !source.weights_sha256.empty()) {
    files = describe_revision(remote, base + "main");
  }
  if (!files && files.error().status >= 401 && files.error().status <= 404) {
    files.error().message += ": the model does not exist there, or needs a token";
  }
  return files;
}

Result<> pin(RemoteFile& file, const Checksum& pinned) {
  const auto& offered = file.checksum;
  if (offered && offered->hex.size() == pinned.hex.size() && *offered != pinned) {
    return fail("{} has the checksum {}, not the pinned {}", file.url, offered->hex, pinned.hex);
  }
  file.checksum = pinned;
  return {};
}

/// Named after the content, so that bytes of one version are never continued with another's.
fs::path partial_path(const RemoteFile& file, const fs::path& folder) {
  const std::string content = file.checksum ? file.checksum->hex : sha256(file.version);
  return folder / fmt::format("{}.{:.16}.part", file.name, content);
}

/// A file that fails is removed: resuming it could only fail again.
Result<> verify(const RemoteFile& file, const fs::path& path) {
  if (!file.checksum) return {};
  const Checksum found = NA_TRY(file.checksum->of(path));
  if (found == *file.checksum) return {};
  std::error_code ignored;
  fs::remove(path, ignored);
  return fail("{} arrived with the checksum {}, not {}", file.url, found.hex, file.checksum->hex);
}

Result<> download(Remote& remote, const RemoteFile& file, const fs::path& path) {
  File partial = NA_TRY(File::append_to(path));
  const bool resumed = partial.size() > 0;
  NA_TRY(remote.complete(file, partial));
  NA_TRY(partial.sync());
  const Result<> verified = verify(file, path);
  // What an earlier run left may have been damaged, as by a power cut, so start afresh once.
  std::error_code ignored;
  if (!verified && resumed && !fs::exists(path, ignored)) return download(remote, file, path);
  return verified;
}

Result<Staged> stage(Remote& remote, RemoteFile file, const std::string& pinned,
                     const fs::path& folder) {
  Staged staged{{file.name}, folder / file.name};
  if (file.checksum) staged.file.verified = Verified::kHubChecksum;
  if (!pinned.empty()) {
    NA_TRY(pin(file, {pinned}));
    staged.file.verified = Verified::kPinnedChecksum;
  }
  staged.file.already_there = file.checksum && file.checksum->of(staged.path) == *file.checksum;
  if (!staged.file.already_there) {
    staged.path = partial_path(file, folder);
    NA_TRY(download(remote, file, staged.path));
  }
  std::error_code ignored;
  staged.file.size = fs::file_size(staged.path, ignored);
  return staged;
}

/// Also removes what is left of other versions' downloads.
Result<> publish(const Staged& staged, const fs::path& folder) {
  std::error_code error;
  fs::rename(staged.path, folder / staged.file.name, error);
  if (error) return fail("cannot rename {}: {}", staged.path.string(), error.message());
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(staged.file.name + ".") && name.ends_with(".part")) {
      fs::remove(entry.path(), error);
    }
  }
  return {};
}

}  // namespace

Result<std::vector<PulledFile>> pull(const Source& source, const fs::path& folder,
                                     const Options& options, const std::stop_token& stop) {
  Remote remote(options, stop);
  const auto files = NA_TRY(describe(remote, source, options.endpoint));
  const File locked = NA_TRY(File::lock_folder(folder));

  std::vector<Staged> staged;
  for (const RemoteFile& file : files) {
    const std::string pinned = file.name == kWeights ? source.weights_sha256 : "";
    staged.push_back(NA_TRY(stage(remote, file, pinned, folder)));
  }
  std::vector<PulledFile> pulled;
  for (const Staged& each : staged) {
    NA_TRY(publish(each, folder));
    pulled.push_back(each.file);
  }
  NA_TRY(locked.sync());
  return pulled;
}

}  // namespace na::hub
