// A CSV or Prometheus file is either refused with a message, or gives series with rows in order of
// time.

#include <cstdlib>

#include "usage_files/usage_file.h"

namespace na {
namespace {

bool behaves(std::string_view text) {
  const auto traces = usage_files::parse_usage(std::string(text));
  if (!traces) return !traces.error().message.empty();
  return !traces->empty() && std::ranges::all_of(*traces, [](const history::Trace& trace) {
    return !trace.rows.empty() && trace.rows.front().at >= Instant() &&
           std::ranges::is_sorted(trace.rows, {}, &history::Trace::Row::at);
  });
}

}  // namespace
}  // namespace na

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  if (!na::behaves({data, size})) std::abort();
  return 0;
}
