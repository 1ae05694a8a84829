#pragma once

#include <algorithm>

#include "base/archive.h"
#include "base/packed.h"

namespace na {

// Most fields of most objects are unset, so each run of zero bytes is kept as a zero and a count.
// A name at the start of the bytes has no zero, and so can still be read in place.
inline void shorten_zeros(std::string_view bytes, std::string& out) {
  out.clear();
  for (size_t at = 0; at < bytes.size();) {
    const size_t zeros = std::min(bytes.find('\0', at), bytes.size());
    out += bytes.substr(at, zeros - at);
    at = std::min({bytes.find_first_not_of('\0', zeros), bytes.size(), zeros + UINT8_MAX});
    if (at > zeros) out += {'\0', static_cast<char>(at - zeros)};
  }
}

inline void restore_zeros(std::string_view bytes, std::string& out) {
  // Runs are a few bytes long, too short for a library call each.
  size_t size = 0;
  out.assign(2 * bytes.size(), '\0');
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (size >= out.size()) out.resize(2 * size);
    if (bytes[at] != '\0') {
      out[size++] = bytes[at];
    } else {
      size += static_cast<std::uint8_t>(bytes[++at]);
    }
  }
  out.resize(size);
}

template <class T>
Packed<T>::Packed(const T& value) {
  thread_local std::string buffer;
  thread_local std::string whole;
  whole.clear();
  Archive::writing(whole)(const_cast<T&>(value));
  shorten_zeros(whole, buffer);
  const auto size = static_cast<std::uint32_t>(buffer.size());
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  block_ = std::make_unique_for_overwrite<char[]>(sizeof size + size);
  std::memcpy(block_.get(), &size, sizeof size);
  std::ranges::copy(buffer, block_.get() + sizeof size);
}

template <class T>
T Packed<T>::unpack() const {
  T value;
  if (!block_) return value;
  thread_local std::string whole;
  restore_zeros(bytes(), whole);
  Archive::reading(whole, Archive::Trust::kOwn)(value);
  return value;
}

}  // namespace na
