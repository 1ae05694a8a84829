#pragma once

#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "kube/client.h"

namespace na::controllers {

/// Counts the GPUs that pods hold on a few nodes. Cached pods do not record whole GPUs, so it asks
/// the API server, and keeps each answer for a while.
class HeldGpus {
 public:
  HeldGpus(kube::Client& client, Duration keep_for) : client_(client), keep_for_(keep_for) {}

  void begin_tick(Instant now);
  /// KAI's reservation pods count, and placeholders do not. Nothing if it cannot be told yet.
  std::optional<std::int64_t> on(const std::string& node, const std::stop_token& stop);

 private:
  struct Count {
    std::optional<std::int64_t> gpus;
    Instant taken_at;
  };

  kube::Client& client_;
  Duration keep_for_;
  Instant now_;
  int lists_left_ = 0;
  std::map<std::string, Count> counts_;
};

}  // namespace na::controllers
