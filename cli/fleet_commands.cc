#include "cli/commands.h"

namespace berth::cli {

void AddFleetCommands(Command /*berth*/, Command /*explain*/) {}

}  // namespace berth::cli
