#include "cli/commands.h"

namespace berth::cli {

void AddQueueCommands(Command /*berth*/) {}

}  // namespace berth::cli
