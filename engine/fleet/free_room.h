// How much room a cluster has, and the scores that stand for it.
#pragma once

#include <cstdint>
#include <span>

#include "engine/fleet/cluster.h"

namespace berth::engine {

// Room that a new pod could use on one node.
struct FreeRoom {
  int64_t cpu = 0;     // Thousandths of a core.
  int64_t memory = 0;  // Bytes.
  int64_t gpus = 0;
  int64_t tpus = 0;
};

// OCM's eight scores, {cpu,mem,gpu,tpu}{Node,Cluster}Available: the best node, and the sum.
// Nothing free is -100. Anything free is 1 to 100, on a logarithmic scale.
ScoreReport ScoreRoom(std::span<const FreeRoom> nodes);

// One node's scores, in place of its amounts.
FreeRoom ScoreNode(FreeRoom node);

}  // namespace berth::engine
