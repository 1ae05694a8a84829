#include "api/core/memory_options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace na::api {
namespace {

using model::Amount;
using model::kGi;
using model::kMi;

enum class Promise : std::uint8_t { kJavaHeap, kOtherHeap, kDirect, kPercent, kFraction, kFile };

struct Option {
  std::string_view name;  ///< In lower case, with dashes for underscores.
  Promise promise;
  Amount unit = 1;  ///< Of a number without a suffix.
  bool hexadecimal = false;
};

using enum Promise;

/// A name comes before any other that it begins with.
constexpr std::array kOptions{
    Option{"-xmx", kJavaHeap},
    Option{"-xms", kJavaHeap},
    Option{"-xx:maxheapsize=", kJavaHeap},
    Option{"-xx:initialheapsize=", kJavaHeap},
    Option{"-xx:softmaxheapsize=", kJavaHeap},
    Option{"-xx:minheapsize=", kJavaHeap},
    Option{"-xx:maxram=", kOtherHeap},
    Option{"-xx:maxdirectmemorysize=", kDirect},
    Option{"-xx:maxrampercentage=", kPercent},
    Option{"-xx:initialrampercentage=", kPercent},
    Option{"-xx:maxramfraction=", kFraction},
    Option{"-xx:flags=", kFile},
    Option{"-xx:vmoptionsfile=", kFile},
    Option{"java @", kFile},
    Option{"java-options=@", kFile},
    // Node.js.
    Option{"--max-old-space-size-percentage", kPercent},
    Option{"--max-old-space-size", kOtherHeap, kMi},
    Option{"--max-heap-size", kOtherHeap, kMi},
    // .NET.
    Option{"-gcheaphardlimitpercent=", kPercent, 1, true},
    Option{"-gcheaphardlimit=", kOtherHeap, 1, true},
    // Variables that start scripts turn into -Xmx.
    Option{"heap-size=", kOtherHeap, kMi},
    Option{"heapsize=", kOtherHeap, kMi},
    Option{"heap=", kOtherHeap, kMi},
    Option{"max-memory=", kOtherHeap, kMi},
    Option{"maximum-memory=", kOtherHeap, kMi},
    // Redis, PostgreSQL, MySQL, MongoDB and memcached.
    Option{"--maxmemory ", kOtherHeap},
    Option{"--maxmemory=", kOtherHeap},
    Option{"shared-buffers=", kOtherHeap, 8192},
    Option{"innodb-buffer-pool-size", kOtherHeap},
    Option{"--wiredtigercachesizegb", kOtherHeap, kGi},
    Option{"--memory-limit=", kOtherHeap, kMi},
};

/// The number that `text` begins with, times its unit. Nothing if there is none.
std::optional<double> value_of(std::string_view text, const Option& option) {
  text.remove_prefix(std::min(text.find_first_not_of("= \"'"), text.size()));
  if (option.hexadecimal && text.starts_with("0x")) text.remove_prefix(2);
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin(), text.end(), number,
                      option.hexadecimal ? std::chars_format::hex : std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  const size_t suffix =
      end == text.end() ? std::string_view::npos : std::string_view("kmgt").find(*end);
  return number * (suffix == std::string_view::npos ? static_cast<double>(option.unit)
                                                    : std::pow(1024, suffix + 1));
}

}  // namespace

void add_memory_options(std::string_view text, model::Runtime& runtime) {
  std::string plain = lower_case(text);
  std::ranges::replace(plain, '_', '-');

  Amount other_heap = 0;
  Amount direct = 0;
  for (const Option& option : kOptions) {
    for (size_t at = plain.find(option.name); at != std::string::npos;
         at = plain.find(option.name, at + 1)) {
      plain.replace(at, option.name.size(), option.name.size(),
                    '?');  // So that no other name matches.
      const auto value = value_of(std::string_view(plain).substr(at + option.name.size()), option);
      if (!value || option.promise == kFile) {
        runtime.heap_unknown = true;
        continue;
      }
      const auto bytes = static_cast<Amount>(std::min<double>(*value, model::kLargestAmount));
      const double percent = option.promise == kFraction ? 100 / std::max(*value, 1.0) : *value;
      switch (option.promise) {
        case kJavaHeap: runtime.java_heap = std::max(runtime.java_heap, bytes); break;
        case kOtherHeap: other_heap = std::max(other_heap, bytes); break;
        case kDirect: direct = std::max(direct, bytes); break;
        default: runtime.heap_percent = std::clamp(percent, runtime.heap_percent, 100.0);
      }
    }
  }
  // A variable such as HEAP_SIZE usually is the -Xmx beside it.
  runtime.reserved += std::max<Amount>(other_heap - runtime.java_heap, 0) + direct;
}

}  // namespace na::api
