#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/batch/round.h"

namespace berth::engine {

// Decides where a cluster's waiting pods go. Feed events to state(), then run a Cycle.
class Scheduler {
 public:
  struct NearNode {
    std::string name;
    std::vector<std::string> obstacles;  // None if the pod, taken alone, fits there.
  };

  // `names` are the values of spec.schedulerName that it answers to.
  Scheduler(std::unique_ptr<Profile> profile, std::set<std::string> names);

  Scheduler(const Scheduler&) = delete;  // Its parts refer to one another.
  Scheduler& operator=(const Scheduler&) = delete;

  ClusterState& state() { return state_; }
  const Profile& profile() const { return *profile_; }

  // Tries the jobs that the events since the last cycle could have helped. The plan's bindings and
  // evictions count as made until events confirm them, or the state is told that they failed.
  Plan Cycle(Time now);

  // Has the next cycle try every waiting job, and work out its reason afresh.
  void Reexplain();

  // The jobs whose status may have changed since this was last asked.
  std::set<std::string> TakeTouchedGroups() { return std::exchange(touched_groups_, {}); }

  // The nodes that come nearest to taking a waiting pod.
  std::vector<NearNode> Nearest(const Task& task, size_t count) const;

 private:
  Turns TakeTurns(Time now);
  void JudgeProspects(Round& round, Turns& turns);
  void Conclude(Round& round, Turn& turn);

  std::unique_ptr<Profile> profile_;
  ClusterState state_;
  NodePicker picker_;
  NodePicker emptied_picker_;
  Holds holds_;
  Quota quota_;
  Backlog backlog_;
  CandidatesCache candidates_;

  std::set<std::string> touched_groups_;
  Time review_at_ = Time::max();  // When every waiting job is next tried, come what may.
  // What the last cycle itself did that may help jobs which it had already passed over.
  bool jobs_moved_ = false;
  bool room_freed_ = false;
  int fruitless_cycles_ = 0;
};

}  // namespace berth::engine
