#pragma once

#include <map>
#include <set>
#include <string>

#include "engine/batch/cluster_state.h"
#include "engine/batch/plan.h"
#include "engine/node/node_picker.h"

namespace berth::engine {

// Decides where a cluster's waiting pods go. Feed events to state(), then run a Cycle.
class Scheduler {
 public:
  Scheduler(std::set<std::string> names, Pipeline<Node> pipeline)
      : names_(std::move(names)), picker_(state_.nodes(), std::move(pipeline)) {}

  ClusterState& state() { return state_; }

  // Tries the jobs that the events since the last cycle could have helped. The plan's bindings
  // count as made until their pods are deleted or released.
  Plan Cycle(Time now);

 private:
  // A job that waits for room.
  struct Parked {
    Time explained_at = Time::min();
    bool minds_neighbours = false;
  };

  std::set<std::string> JobsToTry(Time now);

  std::set<std::string> names_;
  ClusterState state_;
  NodePicker picker_;
  std::map<std::string, Parked> parked_;
  // When the explanations that were put off are due.
  std::optional<Time> explain_at_;
  bool bound_any_ = false;
};

}  // namespace berth::engine
