#pragma once

#include "engine/fleet/cluster.h"

namespace berth::engine {

inline constexpr const char* kCpuIdle = "cpuClusterIdle";  // In thousandths of a core.
inline constexpr const char* kMemIdle = "memClusterIdle";  // In bytes.
inline constexpr const char* kGpuIdle = "gpuClusterIdle";  // In cards.

// What a cluster is measured not to use, by the name of its score.
using IdleAmounts = Resources;

// On the scale of the scores for free room. What is not measured has no score.
ScoreReport ScoreIdle(const IdleAmounts& idle);

}  // namespace berth::engine
