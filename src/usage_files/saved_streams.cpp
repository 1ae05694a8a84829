#include "usage_files/saved_streams.h"

#include <algorithm>

#include "base/text.h"
#include "history/frame.h"
#include "json/view.h"
#include "usage_files/times.h"

namespace na::usage_files {
namespace {

using Streams = std::vector<sources::Stream>;

/// VictoriaMetrics has a list of values, and another of times in milliseconds.
Result<Streams> decode_export(json::View series) {
  const std::vector<json::View> times = series["timestamps"].items();
  const std::vector<json::View> values = series["values"].items();
  if (times.size() != values.size())
    return fail("{}, but {}", counted(values.size(), "value"), counted(times.size(), "timestamp"));
  sources::Stream stream;
  for (const auto& [name, value] : series["metric"].members())
    stream.labels.emplace(name, value.text());
  for (const auto& [time, value] : std::views::zip(times, values)) {
    const std::optional<Instant> at = time.number().and_then(from_unix_time);
    if (!at) return fail("{} is not Unix time", excerpt(time.dump()));
    stream.points.emplace_back(
        *at, value.number().value_or(parse_double(value.text()).value_or(history::kGap)));
  }
  return Streams{std::move(stream)};
}

Result<Streams> decode_document(json::View root, std::string_view text) {
  if (root["timestamps"].is_array()) return decode_export(root);
  if (root["data"]["resultType"].text() == "matrix")
    return sources::decode_reply({200, std::string(text)}, {});
  const std::vector<json::View> items = root.items();
  if (!items.empty() && items.front()["timestamps"]) {
    Streams streams;
    for (const json::View item : items) streams.append_range(NA_TRY(decode_export(item)));
    return streams;
  }
  // promtool prints the reply's result alone.
  if (!items.empty() && items.front()["values"].is_array()) {
    return sources::decode_reply(
        {200, fmt::format(R"({{"status":"success","data":{{"result":{}}}}})", text)}, {});
  }
  if (root["status"].text() == "error")
    return fail("holds the server's error: {}", printable(root["error"].text()));
  return fail(
      "is not a reply to a Prometheus range query; save one from /api/v1/query_range, or "
      "VictoriaMetrics' /api/v1/export");
}

Result<Streams> decode_all(std::string_view text) {
  if (const auto whole = json::Document::parse(text)) return decode_document(whole->root(), text);
  Streams streams;
  for (size_t number = 0; const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const auto document = json::Document::parse(line);
    if (!document && streams.empty()) return fail("is not valid JSON; was it cut short?");
    if (!document) return fail("line {}: is not valid JSON; was the file cut short?", number);
    streams.append_range(
        NA_TRY(within(fmt::format("line {}", number), decode_document(document->root(), line))) |
        std::views::as_rvalue);
  }
  return streams;
}

}  // namespace

Result<Streams> parse_saved_streams(std::string_view text) {
  Streams parts = NA_TRY(decode_all(text));
  std::ranges::stable_sort(parts, {}, &sources::Stream::labels);
  Streams streams;
  for (sources::Stream& part : parts) {
    if (!streams.empty() && streams.back().labels == part.labels) {
      streams.back().points.append_range(part.points);
    } else {
      streams.push_back(std::move(part));
    }
  }
  for (sources::Stream& stream : streams)
    std::ranges::stable_sort(stream.points, {}, &sources::Stream::Point::at);
  return streams;
}

}  // namespace na::usage_files
