#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/resource.h"

// What shared GPUs and pod groups need to know of a cluster.
namespace na::model {

/// Shares of a GPU are whole millionths, so that twenty tenths make exactly two.
inline constexpr Amount kWholeGpu = 1'000'000;

/// What a pod asks of each of `devices` GPUs: a share, or else memory.
struct GpuRequest {
  Amount share = 0;
  Amount memory_mib = 0;
  std::int64_t devices = 1;

  bool operator==(const GpuRequest&) const = default;
};

enum class GroupKind : std::uint8_t { kKai, kSchedulerPlugins, kOurs };

struct Membership {
  GroupKind kind{};
  std::string group;
  std::string subgroup;
};

/// Kept only for the few pods that share a GPU, are in a group, or are placeholders.
struct Scheduling {
  std::string ns;
  std::string scheduler;
  bool bound = false;
  bool unschedulable = false;  ///< By its scheduler's verdict.
  bool live = false;           ///< Pending or running, and not being deleted.
  bool has_our_gate = false;
  std::vector<std::string> other_gates;
  std::vector<Membership> memberships;

  Result<std::optional<GpuRequest>> gpu;  ///< An error names the annotation.
  std::string queue;

  // For a pod that is not bound.
  std::string placement;  ///< Its constraints, as canonical JSON.
  std::vector<std::string> claims;

  // For a placeholder, or the guard that follows one.
  std::string shape;
  std::string pool;
};

struct Taint {
  std::string key;
  std::string value;
  std::string effect;
};

struct NodeTraits {
  std::string name;
  std::map<std::string, std::string, std::less<>> labels;
  std::vector<Taint> taints;
  bool has_gpus = false;
  Amount card_mib = 0;
};

}  // namespace na::model
