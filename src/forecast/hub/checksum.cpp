#include "forecast/hub/checksum.h"

#include <array>
#include <fstream>
#include <memory>
#include <span>

#include <fmt/ranges.h>
#include <openssl/evp.h>

#include "base/system.h"

namespace na::hub {
namespace {

constexpr size_t kSha256Digits = 64;
constexpr size_t kGitBlobDigits = 40;

/// If OpenSSL fails, the result is empty and so matches no checksum.
class Digest {
 public:
  explicit Digest(const EVP_MD* kind)
      : working_(state_ && EVP_DigestInit_ex(state_.get(), kind, nullptr) == 1) {}

  void add(std::string_view bytes) {
    working_ = working_ && EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()) == 1;
  }

  std::string finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    unsigned size = 0;
    if (!working_ || EVP_DigestFinal_ex(state_.get(), bytes.data(), &size) != 1) return "";
    return fmt::format("{:02x}", fmt::join(std::span(bytes).first(size), ""));
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  bool working_;
};

}  // namespace

std::optional<Checksum> Checksum::from_etag(std::string_view etag) {
  if (etag.starts_with("W/")) etag.remove_prefix(2);
  if (etag.size() > 1 && etag.starts_with('"') && etag.ends_with('"')) {
    etag = etag.substr(1, etag.size() - 2);
  }
  if (etag.size() != kSha256Digits && etag.size() != kGitBlobDigits) return std::nullopt;
  if (etag.find_first_not_of("0123456789abcdef") != std::string_view::npos) return std::nullopt;
  return Checksum{std::string(etag)};
}

Result<Checksum> Checksum::of(const std::filesystem::path& file) const {
  std::error_code error;
  const auto size = std::filesystem::file_size(file, error);
  if (error) return fail("cannot read {}: {}", file.string(), error.message());

  const bool git_blob = hex.size() == kGitBlobDigits;
  Digest digest(git_blob ? EVP_sha1() : EVP_sha256());
  if (git_blob) digest.add(fmt::format("blob {}{}", size, '\0'));
  std::ifstream stream(file, std::ios::binary);
  std::string buffer(1U << 20U, '\0');
  while (stream) {
    stream.read(buffer.data(), std::ssize(buffer));
    digest.add(std::string_view(buffer).substr(0, stream.gcount()));
  }
  if (!stream.eof()) return fail("cannot read {}: {}", file.string(), last_system_error());
  return Checksum{digest.finish()};
}

std::string sha256(std::string_view bytes) {
  Digest digest(EVP_sha256());
  digest.add(bytes);
  return digest.finish();
}

}  // namespace na::hub
