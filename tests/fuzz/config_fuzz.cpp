// Any text is either refused with a message, or a config with which a series can be cut up.

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "forecast/chronos/config.h"
#include "forecast/chronos/tokens.h"

namespace na::chronos {
namespace {

bool is_usable(const Config& config) {
  const auto context = Context::of(std::vector<double>{1, NAN, 3, 4, NAN}, 512);
  Tokens tokens;
  tokens.add(config, *context, 1);
  const size_t patches = tokens.positions.size() - (config.register_token ? 1 : 0);
  return config.max_horizon() > 0 && !config.levels.empty() &&
         std::ranges::is_sorted(config.levels) &&
         tokens.positions.size() == count_tokens(config, *context, 1) &&
         tokens.patches.size() == patches * config.patch_features() &&
         std::ranges::all_of(tokens.patches, [](float value) { return std::isfinite(value); });
}

}  // namespace
}  // namespace na::chronos

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const auto config = na::chronos::Config::parse({data, size});
  if (config ? !na::chronos::is_usable(*config) : config.error().message.empty()) std::abort();
  return 0;
}
