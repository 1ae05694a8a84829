#include "forecast/chronos/safetensors.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/ranges.h>

#include "base/system.h"
#include "base/text.h"
#include "json/view.h"

namespace na::chronos {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is read as it lies");

constexpr std::uint64_t kLargestFile = 4ULL << 30U;
constexpr std::uint64_t kLargestHeader = 4U << 20U;
constexpr std::uint64_t kGitLfsPointer = 0x206e6f6973726576;  // "version "

using Index = std::map<std::string, StoredTensor>;

/// Whole numbers, each small enough to be a size within the largest file.
Result<Shape> read_sizes(json::View entry, std::string_view key) {
  if (!entry[key].is_array()) return fail("{} is missing", key);
  Shape sizes;
  for (const json::View item : entry[key].items()) {
    sizes.push_back(item.integer().value_or(-1));
    if (sizes.back() < 0 || std::cmp_greater(sizes.back(), kLargestFile)) {
      return fail("{} holds {}", key, printable(item.dump(), 40));
    }
  }
  return sizes;
}

bool fills(const Shape& shape, std::uint64_t bytes) {
  std::uint64_t needed = sizeof(float);
  for (const std::int64_t size : shape) {
    if (__builtin_mul_overflow(needed, size, &needed)) return false;
  }
  return needed == bytes;
}

Result<StoredTensor> read_entry(json::View entry, std::uint64_t data_start) {
  const Shape range = NA_TRY(read_sizes(entry, "data_offsets"));
  if (range.size() != 2 || range[0] > range[1]) return fail("data_offsets is not a range");
  StoredTensor tensor{entry["dtype"].string(), NA_TRY(read_sizes(entry, "shape")),
                      data_start + range[0], static_cast<std::uint64_t>(range[1] - range[0])};
  if (tensor.dtype == "F32" && !fills(tensor.shape, tensor.size)) {
    return fail("its shape does not match its {} bytes", tensor.size);
  }
  return tensor;
}

Result<Index> read_index(std::string_view header, std::uint64_t data_start) {
  const auto document = NA_TRY(json::Document::parse(header));
  if (!document.root().is_object()) return fail("not a JSON object");
  Index index;
  for (const auto& [name, entry] : document.root().members()) {
    if (name == "__metadata__") continue;
    auto tensor = NA_TRY(within(excerpt(name), read_entry(entry, data_start)));
    if (!index.emplace(name, std::move(tensor)).second) {
      return fail("{} appears twice", excerpt(name));
    }
  }
  return index;
}

Result<> check_layout(const Index& index, std::uint64_t data_start, std::uint64_t file_size) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> ranges;
  for (const auto& [name, tensor] : index) ranges.emplace_back(tensor.offset, tensor.size);
  std::ranges::sort(ranges);
  std::uint64_t end = data_start;
  for (const auto& [offset, size] : ranges) {
    if (offset != end) return fail("corrupt: tensors overlap or leave a hole at byte {}", end);
    end += size;
  }
  if (end > file_size) return fail("truncated: it has {} of {} bytes", file_size, end);
  if (end < file_size) return fail("oversized: it has {} bytes, not {}", file_size, end);
  return {};
}

Result<std::string> read_header(std::istream& file, std::uint64_t file_size) {
  std::uint64_t size = 0;
  if (!file.read(reinterpret_cast<char*>(&size), sizeof size)) {
    return fail("truncated: it has only {}", counted(file_size, "byte"));
  }
  if (size == kGitLfsPointer) return fail("a Git LFS pointer, not the weights: run git lfs pull");
  if (size > kLargestHeader) {
    return fail("corrupt, or not safetensors: it claims a header of {} bytes", size);
  }
  std::string header(size, '\0');
  if (!file.read(header.data(), std::ssize(header))) return fail("truncated within its header");
  return header;
}

}  // namespace

Result<Safetensors> Safetensors::open(const std::filesystem::path& path) {
  Safetensors opened;
  std::error_code error;
  opened.path_ = std::filesystem::canonical(path, error);
  // Asking for the size first also turns away pipes, which would block when opened.
  const std::uint64_t file_size = error ? 0 : std::filesystem::file_size(opened.path_, error);
  if (error) return fail("cannot be read: {}", error.message());
  if (file_size > kLargestFile) return fail("oversized: the limit is {} GiB", kLargestFile >> 30U);
  opened.file_.open(opened.path_, std::ios::binary);
  if (!opened.file_) return fail("cannot be read: {}", last_system_error());

  const std::string header = NA_TRY(read_header(opened.file_, file_size));
  const std::uint64_t data_start = sizeof(std::uint64_t) + header.size();
  opened.tensors_ = NA_TRY(within("corrupt header", read_index(header, data_start)));
  NA_TRY(check_layout(opened.tensors_, data_start, file_size));
  return opened;
}

Result<Tensor<float>> Safetensors::read(const std::string& name, const Shape& shape) {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) return fail("the tensor {} is missing", name);
  const StoredTensor& stored = found->second;
  if (stored.dtype != "F32") {
    return fail("{} has the type {}; only F32 is supported", name, excerpt(stored.dtype));
  }
  if (stored.shape != shape) {
    return fail("{} has the shape {}, but the config implies {}", name,
                printable(fmt::format("{}", stored.shape), 80), shape);
  }
  Tensor<float> tensor{shape, std::vector<float>(stored.size / sizeof(float))};
  file_.seekg(static_cast<std::streamoff>(stored.offset));
  file_.read(reinterpret_cast<char*>(tensor.values.data()), std::ssize(tensor.bytes()));
  if (!file_) return fail("cannot read {}", name);
  if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
    return fail("corrupt: {} holds values that are not finite", name);
  }
  return tensor;
}

}  // namespace na::chronos
