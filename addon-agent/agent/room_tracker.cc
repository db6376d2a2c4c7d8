#include "addon-agent/agent/room_tracker.h"

#include "base/crypto.h"

namespace berth::addon_agent {

void RoomTracker::SetNode(const std::string& name, std::shared_ptr<const engine::Node> node) {
  if (node) return nodes_.SetNode(std::move(node));
  nodes_.RemoveNode(name);
  if (sent_.erase(name) > 0) removed_.push_back(name);
}

void RoomTracker::SetPod(const std::string& key, engine::PodPointer pod) {
  if (const auto old = pods_.extract(key)) nodes_.RemovePod(*old.mapped(), old.mapped()->node);
  if (!pod || pod->node.empty() || pod->phase != engine::Pod::Phase::kActive) return;
  nodes_.AddPod(pod, pod->node);
  pods_[key] = std::move(pod);
}

std::vector<v1::InventoryUpdate> RoomTracker::TakeUpdates(bool even_if_empty) {
  // Keeps each message far below gRPC's limit of 4 MiB.
  constexpr int kNodesPerUpdate = 2000;
  std::vector<v1::InventoryUpdate> updates(1);
  const auto open = [&]() -> v1::InventoryUpdate& {
    if (updates.back().nodes_size() + updates.back().removed_size() == kNodesPerUpdate) {
      updates.back().set_partial(true);
      updates.emplace_back();
    }
    return updates.back();
  };
  for (const std::string& name : std::exchange(removed_, {})) open().add_removed(name);
  (nodes_.ChangedSince(seen_) & nodes_.live()).ForEach([&](engine::Slot slot) {
    const v1::NodeRoom room = Measure(slot);
    v1::NodeRoom& sent = sent_[room.name()];
    if (sent.SerializeAsString() != room.SerializeAsString()) *open().add_nodes() = sent = room;
  });
  seen_ = nodes_.version();

  const bool empty = updates[0].nodes().empty() && updates[0].removed().empty();
  if (empty && !even_if_empty && sequence_ > 0) return {};
  for (v1::InventoryUpdate& update : updates) {
    update.set_run(run_);
    update.set_sequence(sequence_++);
  }
  return updates;
}

void RoomTracker::StartOver() {
  run_ = RandomHex(8);
  sequence_ = 0;
  seen_ = 0;
  sent_.clear();
  removed_.clear();
}

v1::NodeRoom RoomTracker::Measure(engine::Slot slot) const {
  const engine::Node& node = nodes_[slot];
  const bool takes_pods = node.usable && nodes_.column(engine::kPods).free[slot] > 0;
  const auto free = [&](std::string_view resource) {
    return takes_pods ? nodes_.column(resource).free[slot] : 0;
  };
  v1::NodeRoom room;
  room.set_name(node.name);
  room.set_millicores(free(engine::kCpu));
  room.set_memory_bytes(free(engine::kMemory));
  for (const engine::AcceleratorType& type : accelerators_) {
    if (!node.allocatable.contains(type.resource) || !type.IsWholeOn(node)) continue;
    if (room.accelerator_model().empty()) room.set_accelerator_model(type.ModelOn(node));
    if (type.kind == engine::AcceleratorType::Kind::kGpu) {
      room.set_gpus(engine::SaturatingAdd(room.gpus(), free(type.resource)));
    } else {
      room.set_tpus(engine::SaturatingAdd(room.tpus(), free(type.resource)));
    }
  }
  return room;
}

}  // namespace berth::addon_agent
