#include <unistd.h>

#include "base/system.h"
#include "base/text.h"
#include "json/value.h"
#include "json/yaml.h"
#include "kube/config.h"

namespace na::kube {
namespace {

namespace fs = std::filesystem;

struct File {
  fs::path folder;
  json::Document content;
};

/// A named cluster, user or context, and the folder that its relative paths start from.
struct Entry {
  json::View body;
  fs::path folder;

  Result<InlineOrFile> pem(const std::string& key) const {
    if (const auto data = body[key + "-data"].text(); !data.empty()) {
      return InlineOrFile{NA_TRY(within(key + "-data", decode_base64(data)))};
    }
    return InlineOrFile{.file = path(key)};
  }

  fs::path path(std::string_view key) const {
    return body[key].text().empty() ? fs::path() : folder / body[key].text();
  }
};

Result<std::vector<File>> read_all(const std::vector<fs::path>& paths) {
  std::vector<File> files;
  for (const fs::path& path : paths) {
    const std::string text = NA_TRY(read_file(path));
    auto documents = NA_TRY(within(path.string(), json::parse_yaml(text)));
    if (documents.empty()) continue;
    if (!documents.front().root().is_object()) return fail("{} is not a kubeconfig", path.string());
    files.emplace_back(fs::absolute(path).parent_path(), std::move(documents.front()));
  }
  return files;
}

/// An unquoted name or token may look like a number to YAML.
std::string scalar(json::View value) {
  return value.is_string() || !value ? value.string() : value.dump();
}

Result<Entry> find_entry(const std::vector<File>& files, const std::string& kind,
                         const std::string& name) {
  for (const File& file : files) {
    for (const json::View item : file.content[kind + 's'].items()) {
      if (scalar(item["name"]) == name) return Entry{item[kind], file.folder};
    }
  }
  return fail("the kubeconfig has no {} named {}", kind, excerpt(name));
}

Result<bool> is_interactive(json::View exec) {
  const std::string_view mode = exec["interactiveMode"].text();
  const bool has_terminal = isatty(STDIN_FILENO) == 1;
  if (mode == "Never") return false;
  if (mode.empty() || mode == "IfAvailable") return has_terminal;
  if (mode != "Always") return fail("exec.interactiveMode must be Never, IfAvailable or Always");
  if (!has_terminal) return fail("exec.interactiveMode is Always, but stdin is not a terminal");
  return true;
}

std::string exec_info(json::View exec, const Entry& cluster, const Config& config,
                      bool interactive) {
  json::Value info{{"apiVersion", exec["apiVersion"].text()},
                   {"kind", "ExecCredential"},
                   {"spec", {{"interactive", interactive}}}};
  if (!exec["provideClusterInfo"].boolean().value_or(false)) return json::dump(info);
  json::Value& about = info["spec"]["cluster"];
  about = {{"server", cluster.body["server"].text()},
           {"tls-server-name", config.tls_server_name},
           {"insecure-skip-tls-verify", config.insecure},
           {"certificate-authority-data", encode_base64(config.ca)}};
  if (config.proxy) about["proxy-url"] = *config.proxy;
  for (const json::View extension : cluster.body["extensions"].items()) {
    if (extension["name"].text() == "client.authentication.k8s.io/exec") {
      about["config"] = json::Value::parse(extension["extension"].dump());
    }
  }
  return json::dump(info);
}

Result<ExecPlugin> read_exec(const Entry& user, const Entry& cluster, const Config& config) {
  const json::View exec = user.body["exec"];
  const std::string program = exec["command"].string();
  if (program.empty()) return fail("exec.command is missing");
  ExecPlugin plugin{.install_hint = exec["installHint"].string()};
  plugin.interactive = NA_TRY(is_interactive(exec));
  auto& [arguments, variables] = plugin.command;
  arguments.push_back(program.contains('/') ? (user.folder / program).string() : program);
  for (const json::View argument : exec["args"].items()) arguments.push_back(scalar(argument));
  for (const json::View variable : exec["env"].items()) {
    variables[variable["name"].string()] = scalar(variable["value"]);
  }
  variables["KUBERNETES_EXEC_INFO"] = exec_info(exec, cluster, config, plugin.interactive);
  return plugin;
}

Result<Config> read_cluster(const Entry& cluster) {
  Config config{.insecure = cluster.body["insecure-skip-tls-verify"].boolean().value_or(false),
                .tls_server_name = cluster.body["tls-server-name"].string()};
  config.server = NA_TRY(within("server", http::Url::parse(cluster.body["server"].text())));
  config.ca = NA_TRY(cluster.pem("certificate-authority").and_then(&InlineOrFile::read));
  if (!cluster.body["proxy-url"].text().empty()) config.proxy = cluster.body["proxy-url"].string();
  return config;
}

http::HeaderList impersonation_details(json::View user) {
  http::HeaderList headers;
  if (const std::string uid = scalar(user["as-uid"]); !uid.empty())
    headers.emplace_back("Impersonate-Uid", uid);
  for (const json::View group : user["as-groups"].items())
    headers.emplace_back("Impersonate-Group", scalar(group));
  for (const auto& [key, values] : user["as-user-extra"].members()) {
    for (const json::View value : values.items())
      headers.emplace_back("Impersonate-Extra-" + http::percent_encode(key), scalar(value));
  }
  return headers;
}

Result<User> read_user(const Entry& entry, const Entry& cluster, const Config& config) {
  const json::View body = entry.body;
  if (body["auth-provider"]) return fail("auth-provider is not supported; use an exec plugin");
  User user{.token = {scalar(body["token"]), entry.path("tokenFile")},
            .username = scalar(body["username"]),
            .password = scalar(body["password"]),
            .impersonate = scalar(body["as"]),
            .impersonation_details = impersonation_details(body)};
  if (user.impersonate.empty() && !user.impersonation_details.empty())
    return fail("as-uid, as-groups and as-user-extra need `as`, the user to act as");
  user.certificate = NA_TRY(entry.pem("client-certificate"));
  user.key = NA_TRY(entry.pem("client-key"));
  // As in kubectl, a credential that is written out wins over a plugin.
  const bool has_own = user.token.given() || user.certificate.given() || !user.username.empty();
  if (body["exec"] && !has_own) user.exec = NA_TRY(read_exec(entry, cluster, config));
  return user;
}

}  // namespace

Result<Config> load_kubeconfig(const std::vector<fs::path>& files, const std::string& context) {
  const std::vector<File> merged = NA_TRY(read_all(files));
  std::string name = context;
  for (const File& file : merged) {
    if (name.empty()) name = scalar(file.content["current-context"]);
  }
  if (name.empty()) return fail("the kubeconfig has no current-context; pass --context");

  const json::View chosen = NA_TRY(find_entry(merged, "context", name)).body;
  const std::string cluster_name = scalar(chosen["cluster"]);
  const Entry cluster = NA_TRY(find_entry(merged, "cluster", cluster_name));
  Config config = NA_TRY(within("kubeconfig cluster " + cluster_name, read_cluster(cluster)));
  config.context_namespace = scalar(chosen["namespace"]);
  if (const std::string user_name = scalar(chosen["user"]); !user_name.empty()) {
    const Entry user = NA_TRY(find_entry(merged, "user", user_name));
    config.user = NA_TRY(within("kubeconfig user " + user_name, read_user(user, cluster, config)));
  }
  return config;
}

}  // namespace na::kube
