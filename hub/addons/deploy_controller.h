#pragma once

#include <memory>

#include "hub/controller.h"
#include "hub/placement/fleet_view.h"

namespace berth::hub {

// Turns each ManagedClusterAddOn into its ManifestWork, and removes both when the addon goes. While
// the template is missing or wrong, what was last delivered stays.
std::unique_ptr<Controller> MakeDeployController(kube::Client& client, Caches& caches,
                                                 FleetView& view);

}  // namespace berth::hub
