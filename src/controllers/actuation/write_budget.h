#pragma once

#include "kube/client.h"

namespace na::controllers {

/// Whether a write that could wait may be made now. It must take neither the rate limit nor the
/// workers' time from another autoscaler's growth.
struct WriteBudget {
  kube::Client& kube;
  Duration until;  ///< An uptime.

  bool allows() const { return uptime() < until && kube.has_spare(); }
};

}  // namespace na::controllers
