#pragma once

#include <cstdint>

#include "sizing/resource_claim.h"

namespace na::nodes {

/// Any number that tells one workload from the others.
using WorkloadId = std::uint32_t;

/// What may be done with a pod.
struct ClaimFlags {
  bool keeps_room : 1 = false;     ///< See PodClaim.
  bool follows_share : 1 = false;  ///< Likewise.
  /// It has only just been resized, so its node's free room may not show `request` yet.
  bool settling : 1 = false;
  // Its last share was not followed, for a reason that is not its node's.
  bool refused_cut : 1 = false;
  bool refused_growth : 1 = false;
  bool lacks_memory : 1 = false;  ///< Its node stops that from growing.
  /// It was created lately, with a size of ours. If it were cut to less than its next replacement
  /// gets, a node autoscaler would drain its node, find that the replacements do not fit, and start
  /// again.
  bool newly_sized : 1 = false;

  bool movable : 1 = false;  ///< A move could be counted on, if its node ran short.
  bool may_move_now : 1 = false;
  bool moving : 1 = false;
  bool stateful : 1 = false;

  bool operator==(const ClaimFlags&) const = default;
};

/// What one pod asks of one resource of its node, in that resource's granules.
struct Claim : ClaimFlags {
  sizing::ResourceClaim wants;
  std::int32_t request = 0;  ///< What the claim's containers have.
  float risk = 0;            ///< As a share of time.
};

/// A Claim in half the space, since there is one for each pod of a cluster. Its request is exact,
/// and so are other whole amounts up to 4,096; the rest are within 0.03%.
struct PackedClaim : ClaimFlags {
  PackedClaim() = default;
  explicit PackedClaim(Claim claim);
  Claim unpack() const;
  bool operator==(const PackedClaim&) const = default;

  bool first_day : 1 = false;
  std::array<std::uint16_t, sizing::RequestCurve::kLevels + 7> amounts{};
  std::int32_t request = 0;
};

}  // namespace na::nodes
