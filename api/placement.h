#pragma once

#include "base/json.h"
#include "engine/fleet/cluster.h"
#include "engine/fleet/placement.h"

namespace berth::api {

// Fails for a Placement that is wrong, or that asks for something Berth does not do.
Result<engine::Placement> DecodePlacement(const Json& object);

engine::Cluster DecodeCluster(const Json& object);

// The selector that a ManagedClusterSet's members match.
Result<engine::Selector> DecodeClusterSet(const Json& object);

}  // namespace berth::api
