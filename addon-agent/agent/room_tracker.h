#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "addon-agent/agent/demand.h"
#include "addon-agent/agent/observation.h"
#include "engine/batch/profile.h"
#include "engine/fleet/cluster_report.h"
#include "engine/node/accelerators.h"

namespace berth::addon_agent {

// Follows a cluster as its scheduler sees it, and turns the changes into inventory updates.
class RoomTracker {
 public:
  // `scheduler_names` are those whose pods are charged to queues even without a PodGroup.
  RoomTracker(engine::AcceleratorCatalog accelerators, const engine::SchedulerSetup& setup,
              std::set<std::string> scheduler_names);

  void Observe(const Observation& seen);

  // The updates that bring the receiver up to date. None if it already is, unless `even_if_empty`.
  std::vector<v1::InventoryUpdate> TakeUpdates(bool even_if_empty);

  // The receiver has lost track, so the next updates carry everything.
  void StartOver();

  const engine::NodeTable& nodes() const { return state_.nodes(); }

 private:
  void ObserveObject(const Observation& seen);

  engine::NodeKind KindOf(const engine::Node& node) const;
  engine::NodeLoad LoadOf(engine::Slot slot);

  const engine::AcceleratorCatalog accelerators_;
  const std::unique_ptr<engine::Profile> profile_;
  engine::ClusterState state_;
  Demand demand_{state_};
  // The entries that the state cannot give back, by their sort and key.
  std::map<std::pair<int, std::string>, EntryLog::Entry> objects_;

  EntryLog log_;
  bool everything_ = true;
  engine::NodeTable::Version seen_ = 0;
  std::set<std::string> changed_nodes_;
};

}  // namespace berth::addon_agent
