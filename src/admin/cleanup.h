#pragma once

#include "kube/client.h"

namespace na::admin {

struct Cleaned {
  size_t gates = 0;
  size_t placeholders = 0;
};

/// Removes what would do harm with no operator: the webhook's registration, our gate on pods, and
/// the room held for moves and for GPUs, in those two namespaces. It does all that it can before it
/// fails.
Result<Cleaned> clean_up(kube::Client& client, const std::string& own_namespace,
                         const std::string& placeholder_namespace);

}  // namespace na::admin
