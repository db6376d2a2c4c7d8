#include "kube/kubeconfig.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <cstdlib>
#include <filesystem>

#include "base/crypto.h"
#include "base/file.h"
#include "base/yaml.h"
#include "kube/url.h"

namespace berth::kube {
namespace {

// A cluster, user or context, with the file that its relative paths start from.
struct Entry {
  std::string Path(const std::string& given) const {
    return std::filesystem::absolute(file).parent_path() / given;
  }

  Json body;
  std::string file;
};

// Several kubeconfigs as one. The first to define a name, or the current context, wins.
class Merged {
 public:
  Status Add(const std::string& file, const std::string& text) {
    BERTH_ASSIGN(const Json document, ParseYaml(text));
    if (!document.IsNull() &&
        (!document.IsObject() || document["kind"].TextOr("Config") != "Config")) {
      return Invalid("not a kubeconfig");
    }
    if (current_.empty()) current_ = document["current-context"].Text();
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const Json& item : document[kind + "s"].Items()) {
        entries_[kind].try_emplace(item["name"].Text(), Entry{item[kind], file});
      }
    }
    return {};
  }

  Result<Entry> Find(const std::string& kind, const std::string& name) {
    const auto& entries = entries_[kind];
    if (const auto found = entries.find(name); found != entries.end()) return found->second;
    const auto key = [](std::string* out, const auto& entry) { out->append(entry.first); };
    return Invalid("no {} is named \"{}\" (there are: {})", kind, name,
                   entries.empty() ? "none" : absl::StrJoin(entries, ", ", key));
  }

  const std::string& current() const { return current_; }

 private:
  std::string current_;
  std::map<std::string, std::map<std::string, Entry>> entries_;
};

Result<Material> ReadMaterial(const Entry& entry, const std::string& field) {
  Material material;
  if (const std::string& data = entry.body[field + "-data"].Text(); !data.empty()) {
    BERTH_ASSIGN(material.bytes, Within(field + "-data", FromBase64(data)));
  } else if (const std::string& file = entry.body[field].Text(); !file.empty()) {
    material.file = entry.Path(file);
    BERTH_ASSIGN(material.bytes, Within(field, ReadFile(material.file)));
  }
  return material;
}

Result<Server> ReadServer(const Entry& entry) {
  Server server{.url = entry.body["server"].Text(),
                .tls_name = entry.body["tls-server-name"].Text(),
                .proxy = entry.body["proxy-url"].Text(),
                .insecure = entry.body["insecure-skip-tls-verify"].IsTrue()};
  if (server.url.empty()) return Invalid("server is missing");
  if (server.url.find("://") == std::string::npos) server.url.insert(0, "https://");
  while (server.url.ends_with('/')) server.url.pop_back();
  BERTH_TRY(Within("server", ParseUrl(server.url).status()));
  BERTH_ASSIGN(const Material authority, ReadMaterial(entry, "certificate-authority"));
  server.authority = authority.bytes;
  if (server.insecure && !server.authority.empty()) {
    return Invalid("both a certificate authority and insecure-skip-tls-verify are set");
  }
  return server;
}

Result<ExecPlugin> ReadExec(const Entry& user, const Entry& cluster, const Server& server) {
  const Json& exec = user.body["exec"];
  ExecPlugin plugin{.api_version = exec["apiVersion"].Text(),
                    .argv = exec["args"].Strings(),
                    .interactive_mode = exec["interactiveMode"].TextOr("IfAvailable"),
                    .install_hint = exec["installHint"].Text()};
  const std::string& command = exec["command"].Text();
  if (command.empty() || plugin.api_version.empty()) {
    return Invalid("exec needs both command and apiVersion");
  }
  const bool on_path = command.find('/') == std::string::npos;
  plugin.argv.insert(plugin.argv.begin(), on_path ? command : user.Path(command));
  for (const Json& item : exec["env"].Items())
    plugin.env[item["name"].Text()] = item["value"].Text();
  if (exec["provideClusterInfo"].IsTrue()) {
    const Json& extension =
        cluster.body["extensions"].Find("name", "client.authentication.k8s.io/exec");
    plugin.cluster = {{"server", server.url},
                      {"certificate-authority-data", ToBase64(server.authority)},
                      {"tls-server-name", server.tls_name},
                      {"insecure-skip-tls-verify", server.insecure},
                      {"proxy-url", server.proxy},
                      {"config", extension["extension"]}};
  }
  return plugin;
}

std::vector<std::string> ImpersonationHeaders(const Json& user) {
  std::vector<std::string> headers;
  const auto add = [&](const std::string& name, const Json& value) {
    if (!value.Empty()) headers.push_back("Impersonate-" + name + ": " + value.Text());
  };
  add("User", user["as"]);
  add("Uid", user["as-uid"]);
  for (const Json& group : user["as-groups"].Items()) add("Group", group);
  for (const auto& [key, values] : user["as-user-extra"].Members()) {
    for (const Json& value : values.Items()) add("Extra-" + UrlEscape(key), value);
  }
  return headers;
}

Result<User> ReadUser(const Entry& entry, const Entry& cluster, const Server& server) {
  const Json& body = entry.body;
  if (!body["auth-provider"].IsNull()) {
    return Invalid("auth-provider \"{}\" is not supported: use its exec plugin",
                   body["auth-provider"]["name"].Text());
  }
  User user{.token = {body["token"].Text()}, .impersonation = ImpersonationHeaders(body)};
  if (!body["tokenFile"].Empty()) user.token.file = entry.Path(body["tokenFile"].Text());
  if (!body["username"].Empty())
    user.basic = body["username"].Text() + ":" + body["password"].Text();
  BERTH_ASSIGN(user.certificate, ReadMaterial(entry, "client-certificate"));
  BERTH_ASSIGN(user.key, ReadMaterial(entry, "client-key"));
  if (user.certificate.bytes.empty() != user.key.bytes.empty()) {
    return Invalid("client-certificate and client-key must be given together");
  }
  if (!body["exec"].IsNull()) {
    BERTH_ASSIGN(user.exec, ReadExec(entry, cluster, server));
  }
  return user;
}

Result<Config> Resolve(Merged& merged, const std::string& context_flag) {
  const std::string& name = context_flag.empty() ? merged.current() : context_flag;
  if (name.empty()) return Invalid("current-context is not set: pass --context");
  BERTH_ASSIGN(const Entry context, merged.Find("context", name));
  const std::string& cluster_name = context.body["cluster"].Text();
  BERTH_ASSIGN(const Entry cluster, merged.Find("cluster", cluster_name));
  Config config;
  config.ns = context.body["namespace"].TextOr(config.ns);
  BERTH_ASSIGN(config.server, Within("cluster " + cluster_name, ReadServer(cluster)));
  if (const std::string& user_name = context.body["user"].Text(); !user_name.empty()) {
    BERTH_ASSIGN(const Entry user, merged.Find("user", user_name));
    BERTH_ASSIGN(config.user, Within("user " + user_name, ReadUser(user, cluster, config.server)));
  }
  return config;
}

Result<Config> InCluster(const ConfigSources& sources) {
  const bool ipv6 = sources.service_host.find(':') != std::string::npos;
  Config config;
  config.server.url = "https://" +
                      (ipv6 ? "[" + sources.service_host + "]" : sources.service_host) + ":" +
                      sources.service_port;
  BERTH_ASSIGN(config.server.authority, ReadFile(sources.service_account + "/ca.crt"));
  config.user.token.file = sources.service_account + "/token";
  return config;
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

ConfigSources ConfigSources::FromEnvironment(std::string file, std::string context) {
  return {std::move(file),
          std::move(context),
          Variable("KUBECONFIG"),
          Variable("HOME"),
          Variable("KUBERNETES_SERVICE_HOST"),
          Variable("KUBERNETES_SERVICE_PORT")};
}

Result<Config> LoadConfig(const ConfigSources& sources) {
  std::vector<std::string> files = absl::StrSplit(sources.search_path, ':', absl::SkipEmpty());
  if (!sources.file.empty()) files = {sources.file};
  if (files.empty()) files = {sources.home + "/.kube/config"};

  Merged merged;
  std::vector<std::string> found;
  for (const std::string& file : files) {
    const Result<std::string> text = ReadFile(file);
    if (absl::IsNotFound(text.status()) && sources.file.empty()) continue;
    BERTH_TRY(Within("kubeconfig", text.status()));
    BERTH_TRY(Within("kubeconfig " + file, merged.Add(file, *text)));
    found.push_back(file);
  }
  if (!found.empty()) {
    return Within("kubeconfig " + absl::StrJoin(found, ":"), Resolve(merged, sources.context));
  }
  if (!sources.service_host.empty() && sources.context.empty()) {
    return Within("in-cluster credentials", InCluster(sources));
  }
  return Invalid("no kubeconfig at {}: pass --kubeconfig or set KUBECONFIG",
                 absl::StrJoin(files, " or "));
}

}  // namespace berth::kube
