#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "engine/node/accelerators.h"

namespace berth::cli {

struct SimulatedFleet {
  std::vector<std::string> clusters;  // Each NAME=PATH, of a snapshot.
  std::vector<std::string> files;     // Jobs, Placements, ManagedClusters and their sets.
  std::string scheduler_conf;
  engine::AcceleratorCatalog accelerators;
};

// Runs the agents' and the hub's own code on files. Returns {"decisions": [{"kind", "namespace",
// "name", "clusters", "message"}]}.
Result<Json> SimulateFleet(const SimulatedFleet& fleet);

std::string DecisionsAsTable(const Json& outcome);

}  // namespace berth::cli
