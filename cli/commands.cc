#include "cli/commands.h"

#include <absl/time/time.h>

#include "addon-agent/agent/agent.h"
#include "addon-agent/link/link.h"
#include "api/accelerators.h"
#include "base/file.h"
#include "base/yaml.h"
#include "cli/join.h"
#include "hub/hub.h"
#include "hub/registry/join_tokens.h"
#include "scheduler/scheduler.h"

namespace berth::cli {
namespace {

Result<kube::Config> FindCluster(const Flags& flags) {
  return kube::LoadConfig(kube::ConfigSources::FromEnvironment(flags.kubeconfig, flags.context));
}

Result<Duration> ParseLifetime(const std::string& flag, const std::string& text) {
  absl::Duration parsed;
  if (!absl::ParseDuration(text, &parsed) || parsed < absl::Seconds(1) ||
      parsed > absl::Hours(24 * 365)) {
    return Invalid("{}: \"{}\" is not a duration from 1s to 8760h, such as 90m", flag, text);
  }
  return absl::ToChronoMicroseconds(parsed);
}

Result<engine::AcceleratorCatalog> LoadAccelerators(const std::string& file) {
  if (file.empty()) return api::ParseAccelerators("");
  BERTH_ASSIGN(const std::string text, ReadFile(file));
  return Within(file, api::ParseAccelerators(text));
}

template <class Options>
Status RunComponent(const Flags& flags, const std::string& lease, const Options& options,
                    Status (*run)(kube::Client&, const Options&, Monitor&,
                                  const std::stop_token&)) {
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  return RunDaemon(config, flags.daemon, lease,
                   [&](kube::Client& client, Monitor& monitor, const std::stop_token& stop) {
                     return run(client, options, monitor, stop);
                   });
}

}  // namespace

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
  BERTH_ASSIGN(options.accelerators, LoadAccelerators(flags.accelerators));
  if (!flags.hub_kubeconfig.empty()) {
    BERTH_ASSIGN(options.hub_api, kube::LoadConfig({.file = flags.hub_kubeconfig}));
  }
  return RunComponent(flags, "berth-agent", options, addon_agent::RunAgent);
}

Status SchedulerCommand(const Flags& flags) {
  scheduler::Options options{flags.scheduler_names};
  BERTH_ASSIGN(options.accelerators, LoadAccelerators(flags.accelerators));
  return RunComponent(flags, "berth-scheduler", options, scheduler::Run);
}

}  // namespace berth::cli
