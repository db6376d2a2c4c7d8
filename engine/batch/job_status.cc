#include "engine/batch/job_status.h"

namespace berth::engine {

GroupStatus StatusOf(const Job& job) {
  using Phase = GroupStatus::Phase;
  GroupStatus status;
  int64_t placed = 0;
  for (const auto& [name, task] : job.tasks) {
    const Pod& pod = *task.pod;
    status.succeeded += pod.phase == Pod::Phase::kSucceeded;
    status.failed += pod.phase == Pod::Phase::kFailed;
    status.running += pod.running && !pod.terminating;
    placed += pod.phase == Pod::Phase::kActive && task.Counts();
  }
  const int64_t finished = status.succeeded + status.failed;
  // A gang that fails keeps only some of its pods. With minResources, more may await admission.
  const bool ended = job.group->completed || (finished > 0 && job.group->min_resources.empty());
  if (ended && finished == std::ssize(job.tasks)) {
    status.phase = Phase::kCompleted;  // Even once its pods have been cleared away.
  } else if (job.wait && status.running > 0) {
    status.phase = Phase::kUnknown;
  } else if (placed + finished >= job.group->min_member) {
    status.phase = finished == std::ssize(job.tasks) ? Phase::kCompleted : Phase::kRunning;
  } else if (job.admitted) {
    status.phase = Phase::kInqueue;
  }
  status.wait = job.wait;
  return status;
}

bool IsFinished(const Job& job) {
  return job.allocated.Empty() && StatusOf(job).phase == GroupStatus::Phase::kCompleted;
}

std::map<std::string, QueueStatus> QueueStatuses(const ClusterState& state,
                                                 const QuotaSettings& settings) {
  const Quota quota(settings, state);
  std::map<std::string, QueueStatus> statuses;
  for (const auto& [name, queue] : state.queues().all()) {
    QueueStatus& status = statuses[name];
    status.allocated = quota.AllocatedBelow(name);
    for (const auto& [key, job] : state.UsageOf(name).jobs) {
      if (job->group) ++status.groups[StatusOf(*job).phase];
    }
  }
  return statuses;
}

}  // namespace berth::engine
