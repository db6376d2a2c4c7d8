#pragma once

#include <map>
#include <string>

#include "api/inventory.pb.h"
#include "base/status.h"
#include "engine/fleet/free_room.h"

namespace berth::api {

// The receiving end of one agent's updates.
class Inventory {
 public:
  static constexpr size_t kMostNodes = 100'000;

  // Fails with kFailedPrecondition if an update was missed, and the agent must start over.
  Status Apply(const v1::InventoryUpdate& update);

  engine::ScoreReport Scores() const;
  const std::map<std::string, v1::NodeRoom>& nodes() const { return nodes_; }

 private:
  std::string run_;
  uint64_t next_sequence_ = 0;
  std::map<std::string, v1::NodeRoom> nodes_;
};

}  // namespace berth::api
