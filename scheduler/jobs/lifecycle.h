// Decides what a Job does next. No I/O and no clock.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/jobs/facts.h"

namespace berth::scheduler::jobs {

struct NewPod {
  const api::JobTask* task = nullptr;
  int64_t index = 0;
};

// How many pods must start together. That is less than the Job's minimum while tasks wait for
// others, and once pods have failed for good or been cleared away.
struct Quorum {
  int64_t pods = 0;
  std::map<std::string, int64_t> of_task;
};

// Write the status first: the rest can be worked out again from it after a crash.
struct Step {
  Progress progress;
  Census census;
  std::optional<Cause> news;  // An action that a policy or a Command caused.
  bool command_refused = false;

  std::optional<Quorum> group;  // Empty if there should be no PodGroup.
  std::vector<const JobPod*> remove;
  std::vector<NewPod> create;  // Once the PodGroup is admitted.
  std::optional<Time> revisit;
};

Step Decide(const api::VolcanoJob& job, Progress progress, const Facts& facts);

}  // namespace berth::scheduler::jobs
