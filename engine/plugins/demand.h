#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "engine/node/node_table.h"

namespace berth::engine {

// One resource, seen by one pod.
struct Demand {
  Demand(const NodeTable& nodes, const Pod& pod, std::string_view resource)
      : column(&nodes.column(resource)), amount(AmountOf(pod.shape.requests, resource)) {}

  bool OfferedBy(Slot slot) const { return column->allocatable[slot] > 0; }

  // The share of a node's resource that is free, before and after the pod.
  std::pair<double, double> FreeShare(Slot slot) const {
    if (!OfferedBy(slot)) return {0, 0};
    const double scale = 1 / static_cast<double>(column->allocatable[slot]);
    const int64_t free = column->free[slot];
    return {static_cast<double>(free) * scale,
            static_cast<double>(std::max<int64_t>(free - amount, 0)) * scale};
  }

  const NodeTable::Column* column;
  int64_t amount;
};

}  // namespace berth::engine
