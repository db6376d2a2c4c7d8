// The scorers that only nodes have. Each gives 0 to kNodeScoreRange points, times its weight.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/node/node_table.h"
#include "engine/plugin.h"
#include "engine/store.h"

namespace berth::engine {

inline constexpr int64_t kNodeScoreRange = 10'000;

// The share of the pod's preferred node affinity that a node meets.
std::unique_ptr<Scorer<Node>> MakeNodePreferenceScorer(int64_t weight);

// Fewer points for each PreferNoSchedule taint that the pod does not tolerate.
std::unique_ptr<Scorer<Node>> MakeSoftTaintScorer(int64_t weight);

// The weighted mean share of these resources that is in use, with the pod counted. With
// `only_requested`, resources that the pod does not ask for are left out.
std::unique_ptr<Scorer<Node>> MakeMostRequestedScorer(Resources weights, bool only_requested,
                                                      int64_t weight);
std::unique_ptr<Scorer<Node>> MakeLeastRequestedScorer(int64_t weight);

// How evenly CPU, memory and GPUs are in use.
std::unique_ptr<Scorer<Node>> MakeBalancedScorer(int64_t weight);

// How much of the pod's images the node already has.
std::unique_ptr<Scorer<Node>> MakeImageScorer(int64_t weight);

// Preferred affinity and anti-affinity between pods, the running pods' own included.
std::unique_ptr<Scorer<Node>> MakeNeighbourScorer(Stores& stores, int64_t weight);

// ScheduleAnyway constraints. With `defaults`, a pod that has no constraints is spread from its
// Service's and its controller's other pods.
std::unique_ptr<Scorer<Node>> MakeSpreadScorer(Stores& stores, bool defaults, int64_t weight);

// Spreads a Service's or a controller's pods over zones, and then over nodes.
std::unique_ptr<Scorer<Node>> MakeSelectorSpreadScorer(Stores& stores, int64_t weight);

}  // namespace berth::engine
