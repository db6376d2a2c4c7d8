#pragma once

#include <absl/container/node_hash_map.h>

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "engine/fleet/mirror.h"
#include "engine/fleet/seat_estimate.h"

namespace berth::engine {

// Room that is set aside in one cluster for pods that it has not yet bound.
struct Reservation {
  std::string claim;  // The key that those pods are labelled with.
  std::shared_ptr<const Workload> workload;
  Time until;  // Also their order.
};

// A waiting workload for which room is being gathered in one cluster.
struct Earmark {
  bool Outranks(int64_t other) const { return priority > other || (priority == other && overdue); }

  std::string holder;
  std::shared_ptr<const Workload> workload;
  int64_t priority = 0;
  bool overdue = false;
};

// By cluster, and by the queue whose quota it waits for. That is empty if it waits for nodes.
using Earmarks = std::map<std::pair<std::string, std::string>, Earmark>;

// Each cluster's room: what it has reported, less what waits there and what is reserved there.
class FleetRoom {
 public:
  // The report must stay where it is until it is replaced, or removed with null.
  void SetReport(const std::string& cluster, const ClusterReport* report);
  // Null if there is none.
  const ClusterReport* ReportOf(const std::string& cluster) const;

  // Replaces the holder's earlier reservation there.
  void Reserve(const std::string& cluster, const std::string& holder, Reservation reservation);
  // Returns whether there was one.
  bool Release(const std::string& cluster, const std::string& holder);
  int64_t ReservedPods(const std::string& cluster) const;

  // Empty for a cluster whose report is missing or stale.
  std::optional<SeatEstimate> Estimate(const std::string& cluster, const Workload& workload,
                                       Time now) const;
  // For a cluster that has a report. The workload must leave the room of `ahead` alone.
  Trial Try(const std::string& cluster, const Workload& workload,
            const std::vector<const Workload*>& ahead, Time now);

  // The median over the clusters that have the class, so that no single one decides.
  int64_t PriorityOf(const std::string& priority_class) const;

 private:
  // About 2 KiB each.
  static constexpr size_t kMostMirroredNodes = 20'000;

  struct Room {
    bool Current() const { return settled_version == report->version; }

    const ClusterReport* report = nullptr;
    std::map<std::string, Reservation> reservations;  // By holder.

    // These hold while the report keeps this version and reservations are only added.
    std::optional<uint64_t> settled_version;
    std::optional<NodeSurvey::Amounts> free;  // Empty if the report's own amounts will do.
    std::vector<std::string> unseated;        // The holders that have come since.

    std::unique_ptr<Mirror> mirror;
    uint64_t mirror_epoch = 0;
    size_t mirrored_nodes = 0;
    std::list<Room*>::iterator place_in_use;
  };

  void Settle(Room& room, Time now);
  static void SeatWaiting(Room& room, Time now);
  static void Charge(Room& room, const Trial& trial);
  void DropMirror(Room& room);
  void DropIfUnused(const std::string& cluster);

  absl::node_hash_map<std::string, Room> rooms_;
  std::list<Room*> mirrored_;  // The last used is last.
  size_t mirrored_nodes_ = 0;
};

}  // namespace berth::engine
