#pragma once

#include <map>
#include <set>

#include "controllers/autoscaler/collector.h"

namespace na::controllers {

/// Lists usage from the metrics API for these namespaces, with as few calls as will do.
std::map<std::string, SharedMetrics> list_metrics(Context& context,
                                                  const std::set<std::string>& namespaces,
                                                  const std::stop_token& stop);

}  // namespace na::controllers
