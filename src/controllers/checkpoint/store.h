#pragma once

#include <functional>
#include <string>

#include "kube/client.h"

namespace na::controllers {

/// Checkpoints as ConfigMaps in the operator's namespace, where no tenant can edit them.
class CheckpointStore {
 public:
  struct Stored {
    std::string uid;       ///< The autoscaler's.
    bool is_copy = false;  ///< Of a corrupt one.
    std::int64_t format = 0;
    Result<std::string> bytes;
  };

  CheckpointStore(kube::Client& client, std::string ns) : client_(client), ns_(std::move(ns)) {}

  /// "namespace/name" of the ConfigMap, for messages.
  std::string name_of(const std::string& uid, bool copy = false) const;

  Result<> read_all(const std::function<void(const Stored&)>& each, const std::stop_token& stop);
  Result<bool> exists(const std::string& uid, const std::stop_token& stop);

  /// A wrong guess at `replace` costs a second call.
  Result<> write(const std::string& uid, std::string_view bytes, bool replace,
                 const std::stop_token& stop);
  /// Copies it as it is, for whoever wants to find out what happened.
  Result<> set_aside(const std::string& uid, const std::stop_token& stop);
  Result<> remove(const std::string& uid, bool copy, const std::stop_token& stop);

 private:
  Result<> put(const std::string& name, std::string_view content, bool replace,
               const std::stop_token& stop);

  kube::Client& client_;
  std::string ns_;
};

}  // namespace na::controllers
