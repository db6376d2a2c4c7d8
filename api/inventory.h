#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "api/inventory.pb.h"
#include "base/status.h"
#include "engine/fleet/cluster_report.h"

namespace berth::api {

// The key of the claim that a pod is labelled with: "NAME" for one in the pod's own namespace, else
// "NAMESPACE_NAME". Empty if it has none.
std::string ClaimOf(const engine::Pod& pod);

// The receiving end of one agent's updates.
class Inventory {
 public:
  static constexpr size_t kMostNodes = 100'000;
  static constexpr size_t kMostMebibytes = 512;

  // Fails with kFailedPrecondition if an update was missed, and the agent must start over.
  Status Apply(const v1::InventoryUpdate& update, Time now);

  engine::ScoreReport Scores() const;
  const engine::ClusterReport& report() const { return report_; }

 private:
  void Reset();
  Status Weigh(const v1::InventoryEntry& entry);
  Status Enter(const v1::InventoryEntry& entry);
  Status CheckWaiting() const;

  std::string run_;
  uint64_t next_sequence_ = 0;
  engine::ClusterReport report_;
  std::map<std::string, int64_t> measured_;
  absl::flat_hash_map<uint64_t, uint32_t> entry_sizes_;  // By the hash of the sort and key.
  size_t size_ = 0;
};

}  // namespace berth::api
