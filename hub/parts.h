// The parts of the hub that --controllers can name, besides the registry.
#pragma once

#include "hub/assembly.h"
#include "hub/placement/options.h"

namespace berth::hub {

void AddPlacement(Assembly& hub, const PlacementOptions& options);
void AddFleetJobs(Assembly& hub, const PlacementOptions& options);
void AddAddons(Assembly& hub);

}  // namespace berth::hub
