// Which template an addon uses on one cluster.
#pragma once

#include <string>

#include "hub/placement/fleet_view.h"

namespace berth::hub {

// The entries of a ClusterManagementAddOn's install strategy. None if it is installed by hand.
std::span<const Json> InstallPlacements(const Json& addon);
std::string PlacementKey(const Json& install_placement);

bool IsTemplateDriven(const Json& addon);

// The ManagedClusterAddOn's own choice, else that of the last Placement that selects the cluster,
// else the addon's default. The Placement that chose the `delivered` template counts as selecting
// the cluster until it surely leaves it out. Fails on configuration that Berth cannot honour.
Result<std::string> ChooseTemplate(const Json& addon, const Json& installation,
                                   const std::string& delivered, const Cache& decisions,
                                   FleetView& view);

}  // namespace berth::hub
