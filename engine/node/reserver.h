#pragma once

#include "engine/node/node_table.h"

namespace berth::engine {

// A node and, if packing has a view on it, the card to share there.
struct Spot {
  Slot slot = 0;
  std::optional<int64_t> card;
};

// Something that a pod needs more of than a node: a card, a volume. The choice is kept on the pod,
// so it is undone with the placement and needs no state of its own.
class Reserver {
 public:
  virtual ~Reserver() = default;

  virtual bool Concerns(const Pod& pod) const = 0;

  // Records the choice in `pod`, which has passed the filters on this node.
  virtual void Reserve(const NodeTable& nodes, const Spot& spot, Pod& pod, Time now) const = 0;
};

}  // namespace berth::engine
