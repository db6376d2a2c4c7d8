#pragma once

#include <memory>

#include "hub/assembly.h"

namespace berth::hub::replica_sets {

// Rolls each ManifestWorkReplicaSet's work out to the clusters that its Placements select, and
// takes it away from those that they surely leave out.
std::unique_ptr<Controller> MakeController(Assembly& hub);

}  // namespace berth::hub::replica_sets
