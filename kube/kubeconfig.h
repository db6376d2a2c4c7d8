// Finds a cluster and its credentials as kubectl does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.h"

namespace berth::kube {

// Bytes that a kubeconfig holds inline, or a file that is reread because it may be rotated.
struct Material {
  std::string bytes;
  std::string file;
};

struct ExecPlugin {
  std::string api_version;
  std::vector<std::string> argv;
  StringMap env;
  std::string interactive_mode;
  std::string install_hint;
  Json cluster;  // Null unless the plugin asks for it.
};

struct Server {
  std::string url;
  std::string authority;  // PEM. Empty means the system's roots.
  std::string tls_name;
  std::string proxy;
  bool insecure = false;
};

struct User {
  Material token;
  Material certificate;
  Material key;
  std::string basic;  // NAME:PASSWORD
  std::optional<ExecPlugin> exec;
  std::vector<std::string> impersonation;  // HTTP header lines.
};

struct Config {
  Server server;
  User user;
  std::string ns = "default";  // The context's namespace.
};

// Everything that decides which cluster is meant.
struct ConfigSources {
  // Fills in the rest from the process's environment.
  static ConfigSources FromEnvironment(std::string file, std::string context);

  std::string file;         // --kubeconfig
  std::string context;      // --context
  std::string search_path;  // $KUBECONFIG
  std::string home;
  std::string service_host;
  std::string service_port;
  std::string service_account = "/var/run/secrets/kubernetes.io/serviceaccount";
};

Result<Config> LoadConfig(const ConfigSources& sources);

}  // namespace berth::kube
