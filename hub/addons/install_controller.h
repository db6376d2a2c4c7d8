#pragma once

#include <memory>

#include "hub/controller.h"
#include "hub/placement/fleet_view.h"

namespace berth::hub {

// Gives each cluster that an addon's Placements select a ManagedClusterAddOn, and takes it away
// from one that they surely leave out. One that was made by hand is never taken away.
std::unique_ptr<Controller> MakeInstallController(kube::Client& client, Caches& caches,
                                                  FleetView& view);

}  // namespace berth::hub
