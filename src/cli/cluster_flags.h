#pragma once

#include "kube/client.h"

namespace na::cli {

struct ClusterFlags {
  std::string kubeconfig;
  std::string context;
};

/// A command's connection, with the user's own rights.
struct Connection {
  explicit Connection(kube::Config found) : config(std::move(found)), client(config, {100}) {}

  /// `given`, or else the one that kubectl would use.
  std::string namespace_or_default(const std::string& given) const {
    for (const std::string& ns : {given, config.context_namespace, config.pod_namespace}) {
      if (!ns.empty()) return ns;
    }
    return "default";
  }

  kube::Config config;
  kube::Client client;
};

inline Result<std::unique_ptr<Connection>> connect(const ClusterFlags& flags) {
  return std::make_unique<Connection>(NA_TRY(kube::find_config(flags.kubeconfig, flags.context)));
}

}  // namespace na::cli
