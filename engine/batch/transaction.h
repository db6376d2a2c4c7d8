#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/batch/cluster_state.h"

namespace berth::engine {

// Tentative placements, undone on destruction unless committed.
class Transaction {
 public:
  explicit Transaction(ClusterState& state) : state_(state) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  ~Transaction() {
    for (Task* task : placed_) state_.Unassume(*task);
  }

  void Place(Task& task, const std::string& node) {
    state_.Assume(task, node);
    placed_.push_back(&task);
  }

  size_t size() const { return placed_.size(); }

  std::vector<Task*> Commit() { return std::exchange(placed_, {}); }

 private:
  ClusterState& state_;
  std::vector<Task*> placed_;
};

}  // namespace berth::engine
