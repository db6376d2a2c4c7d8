#pragma once

#include <memory>

#include "hub/controller.h"
#include "hub/placement/fleet_view.h"

namespace berth::hub {

// Turns Placements into PlacementDecisions. Beside OCM it takes exactly the Placements that OCM is
// told to skip; otherwise it skips those itself.
std::unique_ptr<Controller> MakePlacementController(kube::Client& client, Caches& caches,
                                                    FleetView& view, bool beside_ocm);

}  // namespace berth::hub
