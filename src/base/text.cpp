#include "base/text.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <boost/nowide/utf/utf.hpp>
#include <openssl/evp.h>

namespace na {
namespace {

constexpr std::string_view kSpace = " \t\r\n";

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

/// Whether it commands a terminal, reorders the text around it, or makes two names look the same.
bool is_hidden(char32_t code) {
  constexpr std::array<std::pair<char32_t, char32_t>, 17> kRanges{{{0x7f, 0x9f},
                                                                   {0xad, 0xad},
                                                                   {0x34f, 0x34f},
                                                                   {0x61c, 0x61c},
                                                                   {0x115f, 0x1160},
                                                                   {0x17b4, 0x17b5},
                                                                   {0x180b, 0x180f},
                                                                   {0x200b, 0x200f},
                                                                   {0x2028, 0x202e},
                                                                   {0x2060, 0x206f},
                                                                   {0x3164, 0x3164},
                                                                   {0xfeff, 0xfeff},
                                                                   {0xffa0, 0xffa0},
                                                                   {0xfff0, 0xfffb},
                                                                   {0x1bca0, 0x1bca3},
                                                                   {0x1d173, 0x1d17a},
                                                                   {0xe0000, 0xe0fff}}};
  return code >= kRanges.front().first && std::ranges::any_of(kRanges, [&](const auto& range) {
           return code >= range.first && code <= range.second;
         });
}

/// As JSON writes it, so that JSON keeps its meaning when it is made printable.
std::string escaped(std::uint32_t code) {
  if (code <= 0xffff) return fmt::format("\\u{:04x}", code);
  return escaped(0xd800 + ((code - 0x10000) >> 10U)) + escaped(0xdc00 + (code & 0x3ffU));
}

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

}  // namespace

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(text.substr(0, end));
  }
  return pieces;
}

std::optional<double> parse_double(std::string_view text) { return parse_number<double>(text); }

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_number<std::int64_t>(text);
}

std::string printable(std::string_view text, size_t limit) {
  namespace utf = boost::nowide::utf;
  std::string shown;
  while (!text.empty()) {
    const char* end = text.begin();
    const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
    const bool valid = utf::is_valid_codepoint(code);
    const size_t length = valid ? end - text.begin() : 1;
    std::string next(valid && code >= ' ' ? text.substr(0, length) : " ");
    if (is_hidden(code)) next = escaped(code);
    if (shown.size() + next.size() > limit) return shown + "...";
    shown += next;
    text.remove_prefix(length);
  }
  return shown;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    if (static_cast<unsigned char>(c) < ' ') {
      literal += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

bool is_object_name(std::string_view text) {
  return !text.empty() && text.size() <= 253 && !text.starts_with('.') &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string_view::npos;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string encode_base64(std::string_view bytes) {
  std::string input(bytes);
  std::string text((input.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(bytes_of(text), bytes_of(input), static_cast<int>(input.size())));
  return text;
}

Result<std::string> decode_base64(std::string_view text) {
  std::string input(text);
  std::erase_if(input, [](char c) { return kSpace.contains(c); });
  std::string bytes(input.size() / 4 * 3 + 3, '\0');
  const int size =
      EVP_DecodeBlock(bytes_of(bytes), bytes_of(input), static_cast<int>(input.size()));
  const size_t padding = input.size() - (input.find_last_not_of('=') + 1);
  if (size < 0 || padding > 2) return fail("not valid base64");
  bytes.resize(size - padding);
  return bytes;
}

}  // namespace na
