// Inventories, as the query API shows them.
#pragma once

#include <string>

#include "base/json.h"
#include "engine/fleet/fleet_room.h"

namespace berth::hub {

Json DescribeCluster(const engine::FleetRoom& room, const std::string& cluster, Time now);

// At most `count` nodes, from the first whose name comes after `after`.
Json DescribeNodes(const engine::NodeSurvey& nodes, const std::string& after, size_t count);

}  // namespace berth::hub
