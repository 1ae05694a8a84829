#pragma once

#include "kube/client.h"
#include "model/pod.h"

// The calls that placeholders for GPUs and for moves have in common.
namespace na::controllers {

inline constexpr kube::Kind kPriorityClasses{"/apis/scheduling.k8s.io/v1", "priorityclasses"};

/// Returns whether this call made it. With a cache that lags, it may have been made already.
Result<bool> create_unless_there(kube::Client& client, std::string path, std::string body,
                                 const std::stop_token& stop);

/// At once. Returns whether this call deleted it.
Result<bool> delete_placeholder(kube::Client& client, const std::string& ns, const model::Pod& pod,
                                const std::stop_token& stop);

/// A pod cannot forgo preemption without a class that does. The chart makes it; this is for when
/// the operator runs without one.
Result<> ensure_placeholder_class(kube::Client& client, const std::stop_token& stop);

}  // namespace na::controllers
