// What a Job does when something happens to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "base/time.h"

namespace berth::api {

enum class JobEvent : uint8_t {
  kAny,
  kPodFailed,
  kPodEvicted,
  kPodPending,
  kTaskCompleted,
  kTaskFailed,
  kUnknown,
  kJobUpdated,
};

enum class JobAction : uint8_t {
  kAbortJob,
  kTerminateJob,
  kCompleteJob,
  kResumeJob,
  kRestartJob,
  kRestartTask,
  kRestartPartition,
  kRestartPod,
};

const std::string& NameOf(JobEvent event);
const std::string& NameOf(JobAction action);
Result<JobEvent> ParseJobEvent(const std::string& name);
Result<JobAction> ParseJobAction(const std::string& name);

struct JobPolicy {
  bool Matches(JobEvent event, std::optional<int64_t> exit_code_seen) const;

  std::vector<JobEvent> events;
  std::optional<int64_t> exit_code;
  JobAction action = JobAction::kAbortJob;
  std::optional<Duration> timeout;
};

Result<std::vector<JobPolicy>> DecodeJobPolicies(const Json& list);

}  // namespace berth::api
