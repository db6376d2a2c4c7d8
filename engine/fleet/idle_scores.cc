#include "engine/fleet/idle_scores.h"

#include <array>

#include "engine/fleet/free_room.h"

namespace berth::engine {

ScoreReport ScoreIdle(const IdleAmounts& idle) {
  const std::array room{
      FreeRoom{AmountOf(idle, kCpuIdle), AmountOf(idle, kMemIdle), AmountOf(idle, kGpuIdle)}};
  const ScoreReport as_room = ScoreRoom(room);
  ScoreReport report;
  for (const auto& [name, twin] :
       {std::pair(kCpuIdle, "cpuClusterAvailable"), std::pair(kMemIdle, "memClusterAvailable"),
        std::pair(kGpuIdle, "gpuClusterAvailable")}) {
    if (idle.contains(name)) report.scores[name] = as_room.scores.at(twin);
  }
  return report;
}

}  // namespace berth::engine
