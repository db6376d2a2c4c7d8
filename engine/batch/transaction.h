#pragma once

#include <vector>

#include "engine/batch/profile.h"

namespace berth::engine {

struct Seat {
  Task* task = nullptr;
  Slot slot = 0;
  PodPointer placed;  // The pod with the cards and volumes that it would have there.
};

// Tentative placements on one table, all undone on destruction. To commit, hand the seats to the
// ClusterState afterwards.
class Transaction {
 public:
  Transaction(NodeTable& nodes, const Profile& profile, Time now)
      : nodes_(nodes), profile_(profile), now_(now) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() { RollBack(); }

  // The pod must have passed the filters on that node.
  Seat SeatFor(Task& task, const Spot& spot) const {
    PodPointer placed = task.pod;
    for (const auto& reserver : profile_.reservers) {
      if (!reserver->Concerns(*placed)) continue;
      auto reserved = std::make_shared<Pod>(*placed);
      reserver->Reserve(nodes_, spot, *reserved, now_);
      placed = std::move(reserved);
    }
    return {&task, spot.slot, std::move(placed)};
  }

  void Place(Task& task, const Spot& spot) { Place(SeatFor(task, spot)); }

  void Place(Seat seat) {
    nodes_.AddPod(seat.placed, nodes_[seat.slot].name);
    seats_.push_back(std::move(seat));
  }

  // Returns the seats that were undone.
  std::vector<Seat> RollBack() {
    for (const Seat& seat : seats_) nodes_.RemovePod(*seat.placed, nodes_[seat.slot].name);
    return std::exchange(seats_, {});
  }

  const std::vector<Seat>& seats() const { return seats_; }

 private:
  NodeTable& nodes_;
  const Profile& profile_;
  Time now_;
  std::vector<Seat> seats_;
};

}  // namespace berth::engine
