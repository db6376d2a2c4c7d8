#include "addon-agent/node_agent/node_agent.h"
#include "cli/commands.h"
#include "cli/daemon.h"

namespace berth::cli {
namespace {

struct NodeAgentFlags {
  DaemonFlags daemon;
  addon_agent::NodeAgentOptions options;
};

Status RunNodeAgent(const NodeAgentFlags& flags) {
  return RunDaemon(flags.daemon, "berth-node-agent-" + flags.options.node, flags.options,
                   addon_agent::RunNodeAgent);
}

std::string CheckNodeName(const std::string& name) {
  const bool valid =
      !name.empty() &&
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
  return valid ? "" : "a node's name has only lower-case letters, digits, - and .";
}

}  // namespace

void AddNodeAgentCommand(Command berth) {
  const Command command = berth.Sub("node-agent", "Measure what this node and its pods use");
  NodeAgentFlags& flags = command.Runs(RunNodeAgent);
  flags.daemon.AddTo(command);
  addon_agent::NodeAgentOptions& options = flags.options;
  command.Add("--node-name", options.node, "The node that this runs on")
      .Required()
      .Check(CheckNodeName);
  command.Add("--cgroup-root", options.cgroup_root, "Where the host's cgroups are mounted");
  command.Add("--proc-root", options.proc_root, "Where the host's stat and meminfo are");
  command.Add("--nvml-library", options.nvml_library,
              "NVIDIA's management library, by name or path");
}

}  // namespace berth::cli
