#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "api/fleet.pb.h"
#include "engine/node/accelerators.h"
#include "engine/node/node_table.h"

namespace berth::addon_agent {

// Follows the usable room on each node, and turns its changes into inventory updates.
class RoomTracker {
 public:
  explicit RoomTracker(engine::AcceleratorCatalog accelerators)
      : accelerators_(std::move(accelerators)) {
    StartOver();
  }

  // A null value removes.
  void SetNode(const std::string& name, std::shared_ptr<const engine::Node> node);
  void SetPod(const std::string& key, engine::PodPointer pod);

  // The updates that bring the receiver up to date. None if it already is, unless `even_if_empty`.
  std::vector<v1::InventoryUpdate> TakeUpdates(bool even_if_empty);

  // The receiver has lost track, so the next updates carry every node.
  void StartOver();

  // As of the last updates taken.
  const std::map<std::string, v1::NodeRoom>& rooms() const { return sent_; }

 private:
  v1::NodeRoom Measure(engine::Slot slot) const;

  const engine::AcceleratorCatalog accelerators_;
  engine::NodeTable nodes_;
  std::unordered_map<std::string, engine::PodPointer> pods_;

  std::string run_;
  uint64_t sequence_ = 0;
  engine::NodeTable::Version seen_ = 0;
  std::map<std::string, v1::NodeRoom> sent_;
  std::vector<std::string> removed_;
};

}  // namespace berth::addon_agent
