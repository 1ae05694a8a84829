#include "usage_files/table.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include <iconv.h>

#include "base/text.h"

namespace na::usage_files {
namespace {

/// Nothing if the bytes are not in that encoding. A last character that is cut short is dropped.
std::optional<std::string> to_utf8(std::string& bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t unread = bytes.size();
  size_t room = text.size();
  const bool whole = iconv(converter, &in, &unread, &out, &room) == 0 || errno == EINVAL;
  iconv_close(converter);
  text.resize(text.size() - room);
  return whole ? std::optional(std::move(text)) : std::nullopt;
}

/// Detectors guess from prose, and a table of numbers has none: ICU takes some valid UTF-8 for
/// Latin-2 and some Windows-1252 for UTF-16. uchardet takes UTF-8 with one accent for a code page,
/// and misses UTF-16 without a byte order mark.
std::optional<std::string> decode(std::string bytes) {
  if (bytes.size() < 2) return bytes;
  if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return to_utf8(bytes, "UTF-16LE");
  if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return to_utf8(bytes, "UTF-16BE");
  if (std::ranges::all_of(bytes, [](char c) { return c > 0; })) return bytes;
  if (bytes.contains('\0')) return std::nullopt;
  return to_utf8(bytes, "UTF-8").or_else([&] { return to_utf8(bytes, "WINDOWS-1252"); });
}

/// Spreadsheets put these between groups of digits, and before units.
std::string with_plain_spaces(std::string cell) {
  for (const std::string_view space : {"\u00a0", "\u202f"}) {
    for (size_t at = cell.find(space); at != std::string::npos; at = cell.find(space, at))
      cell.replace(at, space.size(), " ");
  }
  return cell;
}

}  // namespace

Result<std::string> normalise_text(std::string bytes) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x1f\x8b"))
    return fail("is a workbook or an archive; save or unpack it as CSV");
  std::optional<std::string> decoded = decode(std::move(bytes));
  if (!decoded) return fail("is not text in UTF-8, UTF-16 or Windows-1252; save it as CSV");
  std::string& text = *decoded;
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  size_t kept = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
  return std::move(text);
}

/// Stops before the separator or line end. A quote counts only at the start of a cell.
/// Boost.Tokenizer would drop doubled quotes, and take the one in `5" disk` to open a cell.
std::string Records::next_cell() {
  std::string cell;
  while (!rest_.empty() && (rest_[0] == ' ' || (rest_[0] == '\t' && separator_ != '\t')))
    rest_.remove_prefix(1);
  for (bool first = true; rest_.starts_with('"'); first = false) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) break;
    if (!first) cell += '"';
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
  }
  line_ += std::ranges::count(cell, '\n');
  const size_t end =
      std::ranges::find_if(rest_, [&](char c) { return c == separator_ || c == '\n'; }) -
      rest_.begin();
  cell += rest_.substr(0, end);
  rest_.remove_prefix(end);
  return std::string(trim(with_plain_spaces(std::move(cell))));
}

std::optional<Record> Records::next() {
  constexpr size_t kMostCells = 20'000;  // More than a spreadsheet has columns.
  while (!rest_.empty()) {
    Record record{line_};
    for (bool more = true; more; rest_.remove_prefix(rest_.empty() ? 0 : 1)) {
      std::string cell = next_cell();
      if (record.cells.size() < kMostCells) record.cells.push_back(std::move(cell));
      more = rest_.starts_with(separator_);
    }
    ++line_;
    while (!record.cells.empty() && record.cells.back().empty()) record.cells.pop_back();
    if (!record.cells.empty()) return record;
  }
  return std::nullopt;
}

}  // namespace na::usage_files
