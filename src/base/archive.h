#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/pfr/core.hpp>

#include "base/time.h"

namespace na {

/// Turns values into few bytes, and back. One list of members serves both ways: a class gives it in
/// `void archive(Archive&)`, and a plain struct needs none.
class Archive {
 public:
  enum class Trust : std::uint8_t {
    kOwn,      ///< This process wrote the bytes.
    kForeign,  ///< Numbers and times must be far from overflow, and finite.
  };

  static Archive writing(std::string& out) { return {&out, {}, Trust::kOwn}; }
  static Archive reading(std::string_view in, Trust trust) { return {nullptr, in, trust}; }

  /// Without a copy, the string that own bytes begin with.
  static std::string_view first_string_of(std::string_view bytes) {
    Archive archive = reading(bytes, Trust::kOwn);
    const size_t size = archive.count(0);
    return archive.in_.substr(0, size);
  }

  bool is_reading() const { return out_ == nullptr; }

  /// For bytes that were stored by an earlier release. Without this, the version is the latest.
  void set_version(std::int64_t version) { version_ = version; }
  /// Whether the bytes have what was added in this version of their section.
  bool has_version(std::int64_t version) const { return version_ >= version; }

  /// Whether everything was read, and was sound. If not, discard what it gave.
  bool finished() const { return sound_ && in_.empty(); }
  bool sound() const { return sound_; }
  /// For what a reader must be able to count on.
  void require(bool holds) { sound_ = sound_ && (holds || !is_reading()); }

  void operator()(auto&... values) { (visit(values), ...); }

  /// What `members` lists, behind its length. A reader that has no use for them reads a string, and
  /// one that finds an empty string leaves them as they are.
  void optional_part(const auto& members) {
    std::string bytes;
    if (is_reading()) visit(bytes);
    Archive part = is_reading() ? reading(bytes, trust_) : writing(bytes);
    part.set_version(version_);
    if (!is_reading() || !bytes.empty()) members(part);
    require(part.finished());
    if (!is_reading()) visit(bytes);
  }

  /// The number of items to come. Each takes a byte at least, which bounds what a lie can cost.
  size_t count(size_t size) {
    std::uint64_t number = size;
    varint(number);
    require(number <= in_.size());
    return sound_ ? number : 0;
  }

  void bytes(void* data, size_t size) {
    if (!is_reading()) {
      out_->append(static_cast<const char*>(data), size);
    } else if (size <= in_.size()) {
      std::memcpy(data, in_.data(), size);
      in_.remove_prefix(size);
    } else {
      sound_ = false;
    }
  }

 private:
  Archive(std::string* out, std::string_view in, Trust trust) : out_(out), in_(in), trust_(trust) {}

  /// Nearly all that are read are one byte long.
  [[gnu::always_inline]] void varint(std::uint64_t& number) {
    if (in_.empty() || static_cast<std::uint8_t>(in_.front()) >= 0x80) {
      any_varint(number);
      return;
    }
    number = static_cast<std::uint8_t>(in_.front());
    in_.remove_prefix(1);
  }

  void any_varint(std::uint64_t& number) {
    if (!is_reading()) {
      std::uint64_t rest = number;
      for (; rest >= 0x80; rest >>= 7U) *out_ += static_cast<char>(rest | 0x80U);
      *out_ += static_cast<char>(rest);
      return;
    }
    number = 0;
    for (unsigned shift = 0; shift < 64 && !in_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(in_.front());
      in_.remove_prefix(1);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return;
    }
    sound_ = false;
  }

  /// Never assigns when writing, so a value that other threads read may be written out.
  template <class T>
  void integer(T& value, std::int64_t largest = std::int64_t{1} << 53) {
    const auto wide = static_cast<std::int64_t>(value);
    auto zigzag = (static_cast<std::uint64_t>(wide) << 1U) ^ static_cast<std::uint64_t>(wide >> 63);
    varint(zigzag);
    if (!is_reading()) return;
    const auto read = static_cast<std::int64_t>((zigzag >> 1U) ^ (0 - (zigzag & 1U)));
    require(trust_ == Trust::kOwn || (read >= 0 && read <= largest));
    value = static_cast<T>(sound_ ? read : 0);
    require(static_cast<std::int64_t>(value) == read);
  }

  template <class T>
  void visit(T& value) {
    if constexpr (requires { value.archive(*this); }) {
      value.archive(*this);
    } else if constexpr (std::is_floating_point_v<T>) {
      bytes(&value, sizeof value);
      require(trust_ == Trust::kOwn || std::abs(value) <= T{1e30F});
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      integer(value);
    } else {
      boost::pfr::for_each_field(value, [this](auto& field) { this->visit(field); });
    }
  }

  /// These are hashes, which a varint would only lengthen.
  void visit(std::uint64_t& value) { bytes(&value, sizeof value); }

  void visit(Duration& value) {
    std::int64_t milliseconds = value.count();
    integer(milliseconds, std::int64_t{1} << 44);
    if (is_reading()) value = Duration(milliseconds);
  }

  void visit(Instant& value) {
    Duration since_epoch = value.time_since_epoch();
    visit(since_epoch);
    if (is_reading()) value = Instant(since_epoch);
  }

  void visit(std::string& text) {
    const size_t size = count(text.size());
    if (is_reading()) text.resize(size);
    bytes(text.data(), size);
  }

  template <class T>
  void visit(std::optional<T>& value) {
    bool present = value.has_value();
    integer(present);
    if (is_reading() && present) value = T();
    if (is_reading() && !present) value.reset();
    if (present) visit(*value);
  }

  template <class T, size_t Size>
  void visit(std::array<T, Size>& items) {
    for (T& item : items) visit(item);
  }

  template <class T>
  void visit(std::vector<T>& items) {
    const size_t size = count(items.size());
    if (is_reading()) items.resize(size);
    for (T& item : items) visit(item);
  }

  template <class T, class Less>
  void visit(std::map<std::string, T, Less>& items) {
    const size_t size = count(items.size());
    auto next = items.begin();
    for (size_t i = 0; i < size && sound_; ++i) {
      std::string key = is_reading() ? "" : next->first;
      visit(key);
      visit(is_reading() ? items[key] : (next++)->second);
    }
  }

  /// What is shared is not the value's own, and is left out.
  template <class T>
  void visit(std::shared_ptr<T>& /*shared*/) {}

  std::string* out_;
  std::string_view in_;
  Trust trust_;
  std::int64_t version_ = INT64_MAX;
  bool sound_ = true;
};

}  // namespace na
