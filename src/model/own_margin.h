#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

namespace na::model {

/// Why a container keeps a memory margin of its own, although `headroom: Node` is set.
enum class OwnMargin : std::uint8_t {
  kNotResizedInPlace,
  kLimitIsRequest,
  kPromisedHeap,
  kShortHistory,
  kOomKill,
  kNodePressure,
  kNeighboursUnknown,
};

struct OwnMarginText {
  std::string_view name;
  std::string_view explanation;
};
inline constexpr auto kOwnMargins = std::to_array<OwnMarginText>({
    {"NotResizedInPlace", "its memory is not being resized in place"},
    {"LimitIsRequest", "its limit moves with its request, as a Guaranteed pod's does"},
    {"PromisedHeap", "it has been promised a heap, or may have been"},
    {"ShortHistory", "it has less than a day of history"},
    {"OOMKill", "it was lately killed for lack of memory"},
    {"NodePressure", "its node has been short of memory in the last three days"},
    {"NeighboursUnknown", "the metrics API does not say what the node's other pods use"},
});

constexpr std::string_view name_of(OwnMargin reason) {
  return kOwnMargins.at(std::to_underlying(reason)).name;
}

}  // namespace na::model
