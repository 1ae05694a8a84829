#include "usage_files/usage_file.h"

#include <algorithm>
#include <array>
#include <fstream>

#include "base/system.h"
#include "base/text.h"
#include "usage_files/columns.h"
#include "usage_files/usage_csv.h"
#include "usage_files/usage_json.h"

namespace na::usage_files {
namespace {

constexpr size_t kLargestFile = 128U << 20U;

/// A CSV file may begin with a bracket too, as in "[Time]".
bool is_json(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
}

}  // namespace

Result<std::vector<history::Trace>> parse_usage(std::string bytes, const ReadOptions& options,
                                                Warnings* warnings) {
  const std::string text = NA_TRY(normalise_text(std::move(bytes)));
  Warnings unwanted;
  return (is_json(text) ? parse_usage_json : parse_usage_csv)(
      text, options, warnings != nullptr ? *warnings : unwanted);
}

Result<std::vector<history::Trace>> read_usage_file(const std::filesystem::path& path,
                                                    const ReadOptions& options,
                                                    Warnings* warnings) {
  return within(printable(path.string()),
                parse_usage(NA_TRY(read_file(path, kLargestFile)), options, warnings));
}

Likeness likeness_of(const std::filesystem::path& path, const ReadOptions& options) {
  std::string start(65536, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(start.data(), std::ssize(start));
  start.resize(file.gcount());
  const std::string text = normalise_text(std::move(start)).value_or("");
  if (is_json(text))
    return text.contains("\"metric\"") && text.contains("\"values\"") ? Likeness::kUsage
                                                                      : Likeness::kNone;
  constexpr std::array<std::string_view, 5> kTables{".csv", ".tsv", ".xlsx", ".gz", ".zip"};
  const std::string extension = lower_case(path.extension().string());
  const Likeness otherwise =
      std::ranges::contains(kTables, extension) ? Likeness::kTable : Likeness::kNone;
  const auto header = find_header(text, options);
  if (!header) return otherwise;
  // Prose can pass for a header, but not for the row below one as well.
  Warnings unwanted;
  const auto layout = choose_columns(*header, options, unwanted);
  const auto is_plain = [&](const Column& column) {
    return lower_case(header->record.cells[column.index]) == name_of(column.resource);
  };
  if (!has_time_below(*header, options) &&
      !(layout && std::ranges::any_of(layout->usage, is_plain)))
    return otherwise;
  return layout ? Likeness::kUsage : Likeness::kTable;
}

}  // namespace na::usage_files
