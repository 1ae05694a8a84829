#pragma once

#include <array>
#include <memory>
#include <string>

#include "sandbox/node_autoscaler.h"
#include "sandbox/sandbox.h"

namespace na::sandbox {

/// A night and a morning for one workload under each strategy, each on a node pool of its own.
class NightShow {
 public:
  /// Call it before the operator starts.
  static Result<std::unique_ptr<NightShow>> start(Sandbox& sandbox, const std::stop_token& stop);

  /// Moves the play on, and says how it stands.
  Result<std::string> render();
  bool finished() const { return finished_; }

 private:
  explicit NightShow(Sandbox& sandbox) : sandbox_(sandbox) {}
  void set_usage(double cpu);

  Sandbox& sandbox_;
  std::array<std::unique_ptr<NodeAutoscaler>, 2> pools_;
  std::array<size_t, 2> nodes_at_first_{};
  std::array<size_t, 2> nodes_at_night_{};
  bool morning_ = false;
  bool finished_ = false;
};

}  // namespace na::sandbox
