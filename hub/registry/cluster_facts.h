// From what a link says about its cluster to the ManagedCluster's status.
#pragma once

#include "api/fleet.pb.h"
#include "api/object.h"

namespace berth::hub {

// The merge patch for the cluster's status. Null if it says all this already.
Json FactsPatch(const Json& cluster, const v1::ClusterFacts& facts);

api::Condition ClaimsCondition(const v1::ClusterFacts& facts);

}  // namespace berth::hub
