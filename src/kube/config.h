#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "base/result.h"
#include "http/url.h"

namespace na::kube {

/// A kubeconfig `exec` entry: a program that prints an ExecCredential.
struct ExecPlugin {
  Command command;
  std::string install_hint;
  bool interactive = false;  ///< Whether it gets our stdin.
};

/// Material that a kubeconfig gives inline or in a file. Files are read again as they rotate.
struct InlineOrFile {
  std::string data;
  std::filesystem::path file;

  bool given() const { return !data.empty() || !file.empty(); }
  Result<std::string> read() const;
};

struct User {
  InlineOrFile token;
  InlineOrFile certificate;
  InlineOrFile key;
  std::string username;
  std::string password;
  std::string impersonate;
  std::optional<ExecPlugin> exec;
  http::HeaderList impersonation_details;  ///< From as-uid, as-groups and as-user-extra.
};

/// Where an API server is, and who we are to it.
struct Config {
  http::Url server;
  std::string ca;
  bool insecure = false;
  std::string tls_server_name;
  std::optional<std::string> proxy;
  User user;
  std::string pod_namespace;  ///< Set only inside a cluster.
  std::string context_namespace;
};

/// Merges files as kubectl does: the first to define a name, or a current context, wins.
/// An empty `context` means the current one.
Result<Config> load_kubeconfig(const std::vector<std::filesystem::path>& files,
                               const std::string& context);

/// From a pod's service account folder.
Result<Config> load_in_cluster(const std::string& host, const std::string& port,
                               const std::filesystem::path& account);

/// The first of: `kubeconfig` if given, the KUBECONFIG list, the pod we run in, ~/.kube/config.
Result<Config> find_config(const std::string& kubeconfig, const std::string& context);

}  // namespace na::kube
