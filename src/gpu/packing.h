#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/scheduling.h"

namespace na::gpu {

/// One pod: the same share of each of `devices` GPUs on one node.
struct Piece {
  model::Amount share = 0;  ///< At most a whole GPU.
  std::int64_t devices = 1;
  model::PerResource<model::Amount> requests;
};

/// GPUs that must be on one node, with the pieces on them.
struct Bin {
  struct Gpu {
    model::Amount free = model::kWholeGpu;
    std::vector<size_t> pieces;
  };

  std::vector<Gpu> gpus;
  std::vector<size_t> pieces;
  model::PerResource<model::Amount> requests;
};

/// Best fit, largest first. A bin has no more GPUs than its widest piece, and its requests fit
/// `node` unless one piece alone does not. Among equal pieces the earlier are packed first, so
/// adding one at the end leaves full bins as they were.
std::vector<Bin> pack(std::span<const Piece> pieces, model::PerResource<model::Amount> node);

}  // namespace na::gpu
