#include "api/inventory.h"

namespace berth::api {

Status Inventory::Apply(const v1::InventoryUpdate& update) {
  constexpr size_t kLongestName = 253;
  if (update.sequence() == 0) {
    *this = {};
    run_ = update.run();
  }
  if (update.run() != run_ || update.sequence() != next_sequence_) {
    return Error(Code::kFailedPrecondition, "the hub needs the whole inventory");
  }
  for (const std::string& name : update.removed()) nodes_.erase(name);
  for (const v1::NodeRoom& node : update.nodes()) {
    v1::NodeRoom& stored = nodes_[node.name()] = node;
    stored.DiscardUnknownFields();
    if (nodes_.size() > kMostNodes ||
        std::max(node.name().size(), node.accelerator_model().size()) > kLongestName) {
      *this = {};
      return Invalid("an inventory has at most {} nodes, with names of at most {} bytes",
                     kMostNodes, kLongestName);
    }
  }
  ++next_sequence_;
  return {};
}

engine::ScoreReport Inventory::Scores() const {
  std::vector<engine::FreeRoom> rooms;
  rooms.reserve(nodes_.size());
  for (const auto& [name, node] : nodes_) {
    rooms.push_back({node.millicores(), node.memory_bytes(), node.gpus(), node.tpus()});
  }
  return engine::ScoreRoom(rooms);
}

}  // namespace berth::api
