// What `simulate` and `explain` print.
#pragma once

#include <string>

#include "cli/simulation.h"

namespace berth::cli {

Json OutcomeAsJson(const Simulation& simulation);
std::string OutcomeAsTable(const Simulation& simulation);

// What becomes of one pod, or of the pods of one PodGroup, in a simulation that has run.
Result<std::string> Explain(Simulation& simulation, const api::Kind& kind, const std::string& key);

}  // namespace berth::cli
