// What the filters and the scorers for rules between pods have in common.
#pragma once

#include <span>
#include <vector>

#include "engine/node/node_table.h"
#include "engine/node/objects.h"
#include "engine/store.h"

namespace berth::engine {

// Whether an affinity term is about this pod.
bool Concerns(const Store<Namespace>& namespaces, const AffinityTerm& term, const Pod& pod);

// The nodes whose pods and domains count towards a constraint. They have the keys of all
// `required`.
Bitset CountedNodes(const NodeTable& nodes, const Pod& pod, const SpreadConstraint& constraint,
                    std::span<const SpreadConstraint> required);

}  // namespace berth::engine
