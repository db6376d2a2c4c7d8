#include "cli/commands.h"

#include "addon-agent/agent/agent.h"
#include "addon-agent/link/link.h"
#include "api/accelerators.h"
#include "base/file.h"
#include "base/yaml.h"
#include "cli/join.h"
#include "hub/hub.h"
#include "hub/registry/join_tokens.h"

namespace berth::cli {
namespace {

Result<Duration> ParseLifetime(const std::string& flag, const std::string& text) {
  const std::optional<Duration> parsed = ParseDuration(text);
  if (parsed >= 1s && parsed <= std::chrono::days(365)) return *parsed;
  return Invalid("{}: \"{}\" is not a duration from 1s to 8760h, such as 90m", flag, text);
}

}  // namespace

Result<kube::Config> FindCluster(const Flags& flags) {
  return kube::LoadConfig(kube::ConfigSources::FromEnvironment(flags.kubeconfig, flags.context));
}

Result<engine::AcceleratorCatalog> LoadAccelerators(const Flags& flags) {
  if (flags.accelerators.empty()) return api::ParseAccelerators("");
  BERTH_ASSIGN(const std::string text, ReadFile(flags.accelerators));
  return Within(flags.accelerators, api::ParseAccelerators(text));
}

Status HubCommand(const Flags& flags) {
  hub::Options options{{flags.controllers.begin(), flags.controllers.end()}, flags.grpc_address};
  BERTH_ASSIGN(options.certificate_lifetime,
               ParseLifetime("--certificate-lifetime", flags.certificate_lifetime));
  return RunComponent(flags, "berth-hub", options, hub::Run);
}

Status TokenCommand(const Flags& flags) {
  BERTH_ASSIGN(const Duration lifetime, ParseLifetime("--lifetime", flags.token_lifetime));
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  kube::Client client(config);
  BERTH_ASSIGN(const api::JoinToken token, hub::IssueToken(client, flags.cluster_name, lifetime));
  fmt::print("{}\n", token.ToString());
  return {};
}

Status JoinCommand(const Flags& flags) {
  const std::string file = flags.token_file == "-" ? "/dev/stdin" : flags.token_file;
  BERTH_ASSIGN(const std::string text, ReadTokenFile(file));
  BERTH_ASSIGN(const api::JoinToken token, Within(file, api::JoinToken::Parse(text)));
  BERTH_ASSIGN(const std::vector<Json> objects,
               LinkObjects({flags.hub, flags.cluster_name, flags.image}, token));
  if (flags.output == "yaml") {
    for (const Json& object : objects) fmt::print("---\n{}", ToYaml(object));
    return {};
  }
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  kube::Client client(config);
  return Install(client, objects);
}

Status LinkCommand(const Flags& flags) {
  const addon_agent::LinkOptions options{flags.hub, flags.cluster_name, flags.token_file};
  return RunComponent(flags, "berth-link", options, addon_agent::RunLink);
}

Status AgentCommand(const Flags& flags) {
  addon_agent::AgentOptions options{flags.cluster_name, flags.hub};
  BERTH_ASSIGN(options.accelerators, LoadAccelerators(flags));
  if (!flags.hub_kubeconfig.empty()) {
    BERTH_ASSIGN(options.hub_api, kube::LoadConfig({.file = flags.hub_kubeconfig}));
  }
  return RunComponent(flags, "berth-agent", options, addon_agent::RunAgent);
}

}  // namespace berth::cli
