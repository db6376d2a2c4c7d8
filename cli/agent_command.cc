#include "addon-agent/agent/agent.h"
#include "cli/commands.h"
#include "cli/daemon.h"

namespace berth::cli {
namespace {

struct AgentFlags {
  DaemonFlags daemon;
  std::string cluster_name;
  std::string hub;
  std::string hub_kubeconfig;
  std::string accelerators;
  std::string scheduler_conf;
  std::vector<std::string> scheduler_names;
};

Status RunAgent(const AgentFlags& flags) {
  addon_agent::AgentOptions options{flags.cluster_name, flags.hub};
  BERTH_ASSIGN(options.accelerators, LoadAccelerators(flags.accelerators));
  options.scheduler_conf = flags.scheduler_conf;
  if (!flags.scheduler_names.empty())
    options.scheduler_names = {flags.scheduler_names.begin(), flags.scheduler_names.end()};
  if (!flags.hub_kubeconfig.empty()) {
    BERTH_ASSIGN(options.hub_api, kube::LoadConfig({.file = flags.hub_kubeconfig}));
  }
  return RunDaemon(flags.daemon, "berth-agent", options, addon_agent::RunAgent);
}

}  // namespace

void AddAgentCommand(Command berth) {
  const Command command = berth.Sub("agent", "Report this cluster's free room");
  AgentFlags& flags = command.Runs(RunAgent);
  flags.daemon.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddAccelerators(command, flags.accelerators);
  command.Add("--scheduler-conf", flags.scheduler_conf, "As the cluster's scheduler has it");
  command.Add("--scheduler-name", flags.scheduler_names, "As the cluster's scheduler has it")
      .OnePerFlag()
      .DefaultText("berth");
  command.Add("--hub-kubeconfig", flags.hub_kubeconfig, "Write the score to this API server")
      .Excludes(AddAddress(command, "--hub", flags.hub, "The hub, if not the link's"));
}

}  // namespace berth::cli
