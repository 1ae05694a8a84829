#include "nodes/claim.h"

#include <algorithm>
#include <bit>

namespace na::nodes {
namespace {

// A float without its sign, its top three bits of exponent and its last twelve of mantissa.
constexpr unsigned kDroppedBits = 12;
constexpr auto kSmallestPacked = std::bit_cast<std::uint32_t>(1.0F / 1024);

std::uint16_t pack_amount(float amount) {
  const std::uint32_t bits =
      std::max(std::bit_cast<std::uint32_t>(std::max(0.0F, amount)), kSmallestPacked);
  const std::uint32_t rounded =
      (bits - kSmallestPacked + (1U << (kDroppedBits - 1))) >> kDroppedBits;
  return static_cast<std::uint16_t>(std::min<std::uint32_t>(rounded, UINT16_MAX));
}

float unpack_amount(std::uint16_t code) {
  return code == 0 ? 0
                   : std::bit_cast<float>((std::uint32_t{code} << kDroppedBits) + kSmallestPacked);
}

/// Visits each float with its code. The risk is in percent meanwhile, to be within range.
void for_each_amount(Claim& claim, auto& codes, const auto& visit) {
  sizing::ResourceClaim& wants = claim.wants;
  size_t index = 0;
  for (float& request : wants.curve.requests) visit(request, codes[index++]);
  claim.risk *= 100;
  for (float* other : {&wants.sustained, &wants.slack, &wants.least_step, &wants.weeks_peak,
                       &wants.floor, &wants.least_kept, &claim.risk})
    visit(*other, codes[index++]);
  claim.risk /= 100;
}

}  // namespace

PackedClaim::PackedClaim(Claim claim)
    : ClaimFlags(claim), first_day(claim.wants.first_day), request(claim.request) {
  for_each_amount(claim, amounts,
                  [](float amount, std::uint16_t& code) { code = pack_amount(amount); });
}

Claim PackedClaim::unpack() const {
  Claim claim{*this, {.first_day = first_day}, request};
  for_each_amount(claim, amounts,
                  [](float& amount, std::uint16_t code) { amount = unpack_amount(code); });
  return claim;
}

}  // namespace na::nodes
