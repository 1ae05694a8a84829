#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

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
  OwnMargin value;
  std::string_view name;
  std::string_view explanation;
};
inline constexpr auto kOwnMargins = std::to_array<OwnMarginText>({
    {OwnMargin::kNotResizedInPlace, "NotResizedInPlace",
     "its memory is not being resized in place"},
    {OwnMargin::kLimitIsRequest, "LimitIsRequest",
     "its limit moves with its request, as a Guaranteed pod's does"},
    {OwnMargin::kPromisedHeap, "PromisedHeap", "it has been promised a heap, or may have been"},
    {OwnMargin::kShortHistory, "ShortHistory", "it has less than a day of history"},
    {OwnMargin::kOomKill, "OOMKill", "it was lately killed for lack of memory"},
    {OwnMargin::kNodePressure, "NodePressure",
     "its node has been short of memory in the last three days"},
    {OwnMargin::kNeighboursUnknown, "NeighboursUnknown",
     "the metrics API does not say what the node's other pods use"},
});

constexpr std::string_view name_of(OwnMargin reason) {
  return std::ranges::find(kOwnMargins, reason, &OwnMarginText::value)->name;
}

}  // namespace na::model
