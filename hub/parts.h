// The parts of the hub that --controllers can name, besides the registry.
#pragma once

#include "hub/assembly.h"

namespace berth::hub {

void AddPlacement(Assembly& hub);
void AddFleetJobs(Assembly& hub, const PlacementOptions& options);
void AddAddons(Assembly& hub);

}  // namespace berth::hub
