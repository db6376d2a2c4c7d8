#include "cli/commands.h"

namespace berth::cli {

void AddAddonCommands(Command /*berth*/) {}

}  // namespace berth::cli
