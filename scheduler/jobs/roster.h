// A Job's pods, sorted into the places that its tasks have for them.
#pragma once

#include <string>
#include <vector>

#include "scheduler/jobs/job_pod.h"
#include "scheduler/jobs/job_status.h"

namespace berth::scheduler::jobs {

// Where one pod of a task belongs.
struct Place {
  // The pod, unless there is none or it is on its way out.
  const JobPod* Staying() const { return pod && !outdated && !pod->terminating ? pod : nullptr; }
  bool Is(JobPod::Phase phase) const { return !succeeded && Staying() && pod->phase == phase; }

  const JobPod* pod = nullptr;
  bool outdated = false;   // The pod is of an earlier run.
  bool succeeded = false;  // With or without a pod.
};

struct TaskRoster {
  bool Completed() const;
  bool Finished() const;

  const api::JobTask* task = nullptr;
  std::vector<Place> places;  // By index.
};

struct Roster {
  Roster(const api::VolcanoJob& job, const Ledger& ledger, const std::vector<const JobPod*>& pods);

  // Whether the task has begun, or the tasks that it depends on are ready.
  bool MayRun(const TaskRoster& roster) const;
  // Names a task that waits for pods which have failed. Empty if there is none.
  std::string WhyStuck() const;

  std::vector<TaskRoster> tasks;       // In the Job's order.
  std::vector<const JobPod*> surplus;  // Those that have no place.
};

}  // namespace berth::scheduler::jobs
