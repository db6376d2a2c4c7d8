// What the rules that keep a job inside one set of nodes have in common.
#pragma once

#include <string>

#include "engine/batch/cluster_state.h"

namespace berth::engine {

// The nodes that the job's pods already have: all of them, or those that request `resource`.
inline Bitset NodesOf(const NodeTable& nodes, const Job& job, const std::string& resource = "") {
  Bitset used;
  for (const auto& [name, task] : job.tasks) {
    if (!task.placed || !task.Counts() ||
        (!resource.empty() && !task.pod->shape.requests.contains(resource)))
      continue;
    if (const std::optional<Slot> slot = nodes.Find(task.node)) used.Set(*slot);
  }
  return used;
}

// The weighted mean share of these resources that is in use on some nodes, taken together.
inline double Fullness(const NodeTable& nodes, const Bitset& members, const Resources& weights) {
  double sum = 0;
  double counted = 0;
  for (const auto& [resource, weight] : weights) {
    const NodeTable::Column& column = nodes.column(resource);
    double size = 0;
    double free = 0;
    members.ForEach([&](Slot slot) {
      size += static_cast<double>(column.allocatable[slot]);
      free += static_cast<double>(column.free[slot]);
    });
    if (size == 0) continue;
    sum += static_cast<double>(weight) * (1 - free / size);
    counted += static_cast<double>(weight);
  }
  return counted == 0 ? 0 : sum / counted;
}

}  // namespace berth::engine
