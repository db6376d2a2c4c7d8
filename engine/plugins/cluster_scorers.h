#pragma once

#include <memory>

#include "engine/fleet/cluster_table.h"
#include "engine/fleet/placement.h"
#include "engine/plugin.h"

namespace berth::engine {

// One of a Placement's prioritizers: -100 to 100 points by OCM's formula, times its weight.
std::unique_ptr<Scorer<Cluster>> MakeClusterScorer(const Prioritizer& prioritizer,
                                                   const ClusterTable& clusters, Time now);

}  // namespace berth::engine
