// The filters that only nodes have.
#pragma once

#include <memory>

#include "engine/node/node_table.h"
#include "engine/plugin.h"

namespace berth::engine {

// Every resource that the pod requests is free on the node.
std::unique_ptr<Filter<Node>> MakeResourceFilter();

// No pod on the node uses one of the pod's host ports.
std::unique_ptr<Filter<Node>> MakeHostPortFilter();

// Required affinity and anti-affinity between pods, the running pods' own included.
std::unique_ptr<Filter<Node>> MakePodAffinityFilter();

// Topology spread constraints with DoNotSchedule.
std::unique_ptr<Filter<Node>> MakeSpreadFilter();

}  // namespace berth::engine
