#pragma once

#include <vector>

#include "engine/devices/device.h"
#include "engine/node/node_table.h"

namespace berth::engine {

// One device's deck on each node of a table, read again only once the node has changed.
class Decks {
 public:
  static Decks& Of(const NodeTable& nodes, const Device& device) {
    return nodes.Memo<Decks>(&device, nodes, device);
  }

  Decks(const NodeTable& nodes, const Device& device) : nodes_(nodes), device_(device) {}

  const CardDeck& At(Slot slot) {
    if (slot >= rows_.size()) rows_.resize(nodes_.SlotLimit());
    Row& row = rows_[slot];
    if (row.version != nodes_.VersionOf(slot))
      row = {nodes_.VersionOf(slot), device_.DeckOf(nodes_[slot], nodes_.PodsOn(slot))};
    return row.deck;
  }

 private:
  struct Row {
    uint64_t version = 0;
    CardDeck deck;
  };

  const NodeTable& nodes_;
  const Device& device_;
  std::vector<Row> rows_;
};

}  // namespace berth::engine
