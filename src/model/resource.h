#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/enum_names.h"
#include "base/quantity.h"

namespace na::model {

enum class Resource : std::uint8_t { kCpu, kMemory };
inline constexpr std::array kResources{Resource::kCpu, Resource::kMemory};
inline constexpr auto kResourceNames = std::to_array<EnumName<Resource>>({
    {Resource::kCpu, "cpu"},
    {Resource::kMemory, "memory"},
});

template <class T>
struct PerResource {
  T cpu{};
  T memory{};

  T& operator[](Resource resource) { return resource == Resource::kCpu ? cpu : memory; }
  const T& operator[](Resource resource) const { return resource == Resource::kCpu ? cpu : memory; }
  bool operator==(const PerResource&) const = default;
};

/// A request or limit in millicores or bytes; 0 is "not set". Usage is a double in the same units.
using Amount = std::int64_t;

inline constexpr Amount kMi = Amount{1} << 20;
inline constexpr Amount kGi = Amount{1} << 30;
/// Beyond any machine, yet far enough from overflow to take margins and sums.
inline constexpr Amount kLargestAmount = Amount{1} << 52;

constexpr std::string_view name_of(Resource resource) { return name_in(kResourceNames, resource); }

/// Requests are multiples of this: 1m or 1Mi.
constexpr Amount granule(Resource resource) { return resource == Resource::kCpu ? 1 : kMi; }

/// Amounts in one core, or in one byte.
constexpr double amounts_per_unit(Resource resource) {
  return resource == Resource::kCpu ? 1e3 : 1;
}

Amount round_up(Resource resource, double usage);
constexpr Amount round_down(Resource resource, Amount amount) {
  return amount - amount % granule(resource);
}
/// For running totals that any tenant's pods go into: an absurd sum is undone when they go.
constexpr Amount add_wrapping(Amount a, Amount b) {
  return static_cast<Amount>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

/// `amount` x `by` / `over`, exactly, rounded down or up.
Amount scale_down(Amount amount, Amount by, Amount over);
Amount scale_up(Amount amount, Amount by, Amount over);
Amount amount_of(Resource resource, Quantity quantity);
/// As a Kubernetes quantity.
std::string format(Resource resource, Amount amount);

}  // namespace na::model
