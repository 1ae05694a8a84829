#pragma once

#include <functional>
#include <optional>
#include <thread>

#include "controllers/gpu/controller.h"
#include "controllers/podgroups/controller.h"

namespace na::controllers {

/// Ticks the gate and placeholder controllers each second on a thread of its own, since pending
/// pods should not wait for the sample interval or for the metrics API.
class SchedulingLoop {
 public:
  SchedulingLoop(Context& context, const std::optional<PlaceholderOptions>& placeholders,
                 std::function<bool()> acting);

 private:
  void tick(const std::stop_token& stop);

  Context& context_;
  std::optional<GateController> gates_;
  std::optional<PlaceholderController> placeholders_;
  std::jthread thread_;
};

}  // namespace na::controllers
