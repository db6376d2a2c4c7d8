// Which template an addon uses on one cluster.
#pragma once

#include <string>

#include "hub/caches.h"

namespace berth::hub {

// The entries of a ClusterManagementAddOn's install strategy. None if it is installed by hand.
std::span<const Json> InstallPlacements(const Json& addon);
std::string PlacementKey(const Json& install_placement);

bool IsTemplateDriven(const Json& addon);

// The ManagedClusterAddOn's own choice, else that of the last Placement that selects the cluster,
// else the addon's default. Fails if the cluster is given configuration that Berth cannot honour.
Result<std::string> ChooseTemplate(const Json& addon, const Json& installation,
                                   const Cache& decisions);

}  // namespace berth::hub
