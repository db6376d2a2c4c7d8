#include "cli/commands.h"

namespace berth::cli {

void AddNodeAgentCommand(Command /*berth*/) {}

}  // namespace berth::cli
