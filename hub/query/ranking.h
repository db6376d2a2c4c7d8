#pragma once

#include <string>

#include "hub/placement/fleet_view.h"

namespace berth::hub {

// Decides without recording anything, and says how each cluster fared.
Result<Json> RankClusters(FleetView& view, const std::string& ns,
                          const engine::ClusterRequest& request);

}  // namespace berth::hub
