#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace na {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

/// Keeps empty pieces. The pieces point into `text`.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The whole text must be the number. Independent of locale.
std::optional<double> parse_double(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

/// Foreign text made fit to show: at most `limit` bytes of valid UTF-8, without control characters,
/// and with bidirectional and other hidden characters escaped.
std::string printable(std::string_view text, size_t limit = 300);

/// A short, printable excerpt in double quotes, for error messages.
inline std::string excerpt(std::string_view text) { return '"' + printable(text, 80) + '"'; }

/// As a string literal, with the escapes that JSON, Go and PromQL share.
std::string string_literal(std::string_view text);

/// Whether Kubernetes could have given an object this name, which makes it safe in a URL.
bool is_object_name(std::string_view text);

/// FNV-1a, which is the same in every release. `before` is the hash of what precedes the text.
constexpr std::uint64_t stable_hash(std::string_view text,
                                    std::uint64_t before = 0xcbf29ce484222325) {
  for (const char c : text) before = (before ^ static_cast<std::uint8_t>(c)) * 0x100000001b3;
  return before;
}

/// "1 pod", "2 pods".
std::string counted(size_t count, std::string_view noun);

std::string encode_base64(std::string_view bytes);
Result<std::string> decode_base64(std::string_view text);

}  // namespace na
