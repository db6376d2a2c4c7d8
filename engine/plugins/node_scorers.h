// The scorers that only nodes have. Each gives 0 to kNodeScoreRange points, times its weight.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/node/node_table.h"
#include "engine/plugin.h"

namespace berth::engine {

inline constexpr int64_t kNodeScoreRange = 10'000;

// Fills the nodes that are already in use, so that whole ones stay free for large jobs, and keeps
// idle accelerators supplied with CPU and memory.
std::unique_ptr<Scorer<Node>> MakePackingScorer(std::vector<std::string> accelerators,
                                                int64_t weight);

// The share of the pod's preferred node affinity that a node meets.
std::unique_ptr<Scorer<Node>> MakeNodePreferenceScorer(int64_t weight);

// Fewer points for each PreferNoSchedule taint that the pod does not tolerate.
std::unique_ptr<Scorer<Node>> MakeSoftTaintScorer(int64_t weight);

}  // namespace berth::engine
