#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "cli/object_files.h"
#include "engine/batch/scheduler.h"

namespace berth::cli {

// The scheduler's engine on a fixed set of objects, with no server. Evicted pods go at once.
class Simulation {
 public:
  struct Pending {
    engine::PodPointer pod;
    std::string reason;
  };

  // It schedules the pods with these scheduler names or, if there are none, every unbound pod.
  Simulation(std::unique_ptr<engine::Profile> profile, const std::vector<InputObject>& objects,
             const std::set<std::string>& names, Time now);

  // All pods are there from the start, and cycles run until nothing changes.
  void RunTogether();
  // Each pod arrives in turn, and leaves if it cannot start. A gang is decided with the pod that
  // completes it.
  void RunOneByOne();

  const std::vector<engine::Binding>& bindings() const { return bindings_; }
  const std::vector<engine::Eviction>& evictions() const { return evictions_; }
  // In the order of the input.
  std::vector<Pending> pending() const;

  engine::Scheduler& scheduler() { return scheduler_; }

 private:
  // Returns whether another cycle is due at once.
  bool Cycle();
  void Remove(const engine::Pod& victim);

  engine::Scheduler scheduler_;
  Time now_;
  std::vector<engine::PodPointer> unbound_;
  std::map<std::string, engine::Wait> waits_;
  std::vector<engine::Binding> bindings_;
  std::vector<engine::Eviction> evictions_;
  std::vector<std::string> turned_away_;  // By the last cycle.
};

}  // namespace berth::cli
