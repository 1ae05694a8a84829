#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace na::chronos {

/// Writes a Protocol Buffers message, field by numbered field. Repeat a field to make a list.
class Message {
 public:
  Message& integer(int field, std::int64_t value) {
    key(field, kVarint);
    varint(static_cast<std::uint64_t>(value));
    return *this;
  }

  Message& real(int field, float value) {
    key(field, kFixed32);
    const auto bits = std::bit_cast<std::uint32_t>(value);
    for (unsigned shift = 0; shift < 32; shift += 8) wire_ += static_cast<char>(bits >> shift);
    return *this;
  }

  Message& bytes(int field, std::string_view value) {
    key(field, kDelimited);
    varint(value.size());
    wire_ += value;
    return *this;
  }

  Message& message(int field, const Message& value) { return bytes(field, value.wire_); }

  std::string take() { return std::move(wire_); }

 private:
  enum WireType : std::uint8_t { kVarint = 0, kDelimited = 2, kFixed32 = 5 };

  void key(int field, WireType type) { varint(static_cast<std::uint64_t>(field) << 3U | type); }

  void varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) wire_ += static_cast<char>(value | 0x80U);
    wire_ += static_cast<char>(value);
  }

  std::string wire_;
};

}  // namespace na::chronos
