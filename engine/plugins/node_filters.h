// The filters that only nodes have.
#pragma once

#include <memory>

#include "engine/node/node_table.h"
#include "engine/plugin.h"
#include "engine/store.h"

namespace berth::engine {

// Every resource that the pod requests is free on the node.
std::unique_ptr<Filter<Node>> MakeResourceFilter();

// No pod on the node uses one of the pod's host ports.
std::unique_ptr<Filter<Node>> MakeHostPortFilter();

// Required affinity and anti-affinity between pods, the running pods' own included.
std::unique_ptr<Filter<Node>> MakePodAffinityFilter(Stores& stores);

// Topology spread constraints with DoNotSchedule.
std::unique_ptr<Filter<Node>> MakeSpreadFilter();

// Bound volumes can be reached from the node, going by their zone labels.
std::unique_ptr<Filter<Node>> MakeVolumeZoneFilter(Stores& stores);

// The node's CSI drivers can attach the pod's volumes besides those that they already have.
std::unique_ptr<Filter<Node>> MakeAttachLimitFilter(Stores& stores);

// The pod's ResourceClaims are allocated, on devices that the node can reach.
std::unique_ptr<Filter<Node>> MakeResourceClaimFilter(Stores& stores);

}  // namespace berth::engine
