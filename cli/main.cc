#include <csignal>

#include "cli/commands.h"

namespace berth::cli {
namespace {

void AddCommands(Command berth) {
  const Command explain = berth.Group("explain", "Say why something waits, or is where it is");
  AddFleetCommands(berth, explain);
  AddJobCommands(berth);
  AddQueueCommands(berth);
  AddSchedulerCommands(berth, explain);
  AddAddonCommands(berth);
  AddHubCommands(berth);
  AddLinkCommands(berth);
  AddAgentCommand(berth);
  AddNodeAgentCommand(berth);
}

}  // namespace
}  // namespace berth::cli

int main(int argc, char** argv) try {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  return berth::cli::Command::Main(
      "Berth places GPU and TPU jobs across a fleet of Kubernetes clusters.", BERTH_VERSION,
      berth::cli::AddCommands, argc, argv);
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "error: %s\n", error.what()));
  return 1;
}
