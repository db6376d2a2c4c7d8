// Each function adds its commands to the program, from the file of the same name.
#pragma once

#include "cli/command.h"

namespace berth::cli {

void AddHubCommands(Command berth);
void AddLinkCommands(Command berth);
void AddAddonCommands(Command berth);
void AddAgentCommand(Command berth);
void AddNodeAgentCommand(Command berth);
void AddSchedulerCommands(Command berth, Command explain);
void AddJobCommands(Command berth);
void AddQueueCommands(Command berth);
void AddFleetCommands(Command berth, Command explain);

}  // namespace berth::cli
