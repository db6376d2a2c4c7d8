#pragma once

#include <optional>
#include <vector>

#include "scheduler/jobs/job_pod.h"
#include "scheduler/jobs/job_status.h"

namespace berth::scheduler::jobs {

// What the cluster shows of a Job, besides its spec and its status.
struct Facts {
  struct Command {
    std::string uid;
    api::JobAction action = api::JobAction::kAbortJob;
    std::string message;
  };

  Time now;
  int64_t generation = 0;
  std::vector<const JobPod*> pods;
  bool group_exists = false;
  bool group_unknown = false;  // Some of the gang runs, and the rest finds no room.
  bool answers_to_volcano = false;
  std::optional<Command> command;
  Cause hindrance;  // Why its pods are not made or placed, if that is known.
};

}  // namespace berth::scheduler::jobs
