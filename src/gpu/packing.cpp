#include "gpu/packing.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace na::gpu {
namespace {

using model::Amount;
using model::PerResource;

/// Bins with the GPU room but not the CPU are passed over only this often for one piece, which
/// keeps packing near-linear.
constexpr int kMostProbes = 64;

bool fits(PerResource<Amount> used, PerResource<Amount> more, PerResource<Amount> node) {
  return used.cpu + more.cpu <= node.cpu && used.memory + more.memory <= node.memory;
}

class Packer {
 public:
  Packer(std::span<const Piece> pieces, PerResource<Amount> node) : pieces_(pieces), node_(node) {
    for (const Piece& piece : pieces) {
      least_ = {std::min(least_.cpu, piece.requests.cpu),
                std::min(least_.memory, piece.requests.memory)};
    }
  }

  void place(size_t index) {
    const Piece& piece = pieces_[index];
    const size_t chosen = take_bin_for(piece);
    Bin& bin = bins_[chosen];
    // The fullest GPUs that have the room, so that emptier ones stay open for larger shares.
    std::ranges::stable_sort(bin.gpus, {}, &Bin::Gpu::free);
    auto gpu = std::ranges::lower_bound(bin.gpus, piece.share, {}, &Bin::Gpu::free);
    for (std::int64_t i = 0; i < piece.devices; ++i, ++gpu) {
      gpu->free -= piece.share;
      gpu->pieces.push_back(index);
    }
    bin.pieces.push_back(index);
    bin.requests = {bin.requests.cpu + piece.requests.cpu,
                    bin.requests.memory + piece.requests.memory};
    if (fits(bin.requests, least_, node_))
      open_.emplace(std::ranges::max(bin.gpus, {}, &Bin::Gpu::free).free, chosen);
  }

  std::vector<Bin> bins() && { return std::move(bins_); }

 private:
  size_t take_bin_for(const Piece& piece) {
    auto at = open_.lower_bound({piece.share, 0});
    for (int probes = 0; at != open_.end() && probes < kMostProbes; ++at, ++probes) {
      const Bin& bin = bins_[at->second];
      const auto has_room = [&](const Bin::Gpu& gpu) { return gpu.free >= piece.share; };
      if (fits(bin.requests, piece.requests, node_) &&
          std::ranges::count_if(bin.gpus, has_room) >= piece.devices) {
        return open_.extract(at).value().second;
      }
    }
    bins_.push_back({std::vector<Bin::Gpu>(piece.devices)});
    return bins_.size() - 1;
  }

  std::span<const Piece> pieces_;
  PerResource<Amount> node_;
  PerResource<Amount> least_{model::kLargestAmount, model::kLargestAmount};
  std::vector<Bin> bins_;
  std::set<std::pair<Amount, size_t>> open_;  ///< Bins by the room on their emptiest GPU.
};

}  // namespace

std::vector<Bin> pack(std::span<const Piece> pieces, PerResource<Amount> node) {
  std::vector<size_t> order(pieces.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](size_t i) { return std::pair(pieces[i].devices, pieces[i].share); });
  Packer packer(pieces, node);
  for (const size_t index : order) packer.place(index);
  return std::move(packer).bins();
}

}  // namespace na::gpu
