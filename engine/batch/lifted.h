#pragma once

#include <vector>

#include "engine/batch/cluster_state.h"

namespace berth::engine {

// Pods taken out of the ledger to see what would fit without them. Destruction puts them back.
class Lifted {
 public:
  explicit Lifted(ClusterState& state) : state_(state) {}
  Lifted(const Lifted&) = delete;
  Lifted& operator=(const Lifted&) = delete;

  ~Lifted() {
    for (Task* task : tasks_) state_.SetLifted(*task, false);
  }

  void Lift(Task& task) {
    state_.SetLifted(task, true);
    tasks_.push_back(&task);
  }

  void PutBack(Task& task) {
    state_.SetLifted(task, false);
    std::erase(tasks_, &task);
  }

  // Lifts the pods that are on their way out. One that is long past its grace period is stuck, and
  // not worth waiting for.
  void LiftLeaving(Time now) {
    for (Task* task : std::vector(state_.leaving().begin(), state_.leaving().end())) {
      if (!task->pod->terminating || now < task->pod->gone_by + 1min) Lift(*task);
    }
  }

  const std::vector<Task*>& tasks() const { return tasks_; }

 private:
  ClusterState& state_;
  std::vector<Task*> tasks_;
};

}  // namespace berth::engine
