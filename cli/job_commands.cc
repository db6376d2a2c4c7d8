#include "cli/commands.h"

namespace berth::cli {

void AddJobCommands(Command /*berth*/) {}

}  // namespace berth::cli
