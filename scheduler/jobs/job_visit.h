// One visit to a Job: gathers the facts, decides, writes the status, and then acts.
#pragma once

#include <string>

#include "kube/work_queue.h"
#include "scheduler/jobs/job_objects.h"

namespace berth::scheduler::jobs {

// What one visit leaves for the next. Losing it costs a few calls, and changes no decision.
struct Memory {
  std::string uid;
  std::string replaced_version;  // While the cache shows this one, it lacks the last status.
  std::string group_spec;        // As last sent.
  std::string admitted_group;    // Its UID, from the scheduler.
  int64_t generation = 0;
  bool provided = false;  // Its companions, for that generation and this PodGroup.

  // Why the server would not create something.
  std::string refusal;
  int refusals = 0;
  Time retry_at;

  Stopwatch::time_point rested_at;
  bool held_by_queue = false;
  bool at_rest = false;  // It has ended, and this can be forgotten.
};

struct Surroundings {
  kube::Client& client;
  const ClusterWatch& watch;
  JobObjects& objects;
};

// `command` is the oldest for this Job, or null.
kube::Outcome Visit(const Surroundings& around, const Json& object, const Belongings& own,
                    const Json& command, Memory& memory);

}  // namespace berth::scheduler::jobs
