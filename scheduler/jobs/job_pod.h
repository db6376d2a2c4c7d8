#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/json.h"
#include "base/time.h"

namespace berth::scheduler::jobs {

// What the Job controller knows of one of a Job's pods.
struct JobPod {
  enum class Phase : uint8_t { kPending, kRunning, kSucceeded, kFailed, kUnknown };

  static JobPod Decode(const Json& object);

  bool operator==(const JobPod&) const = default;
  bool Finished() const { return phase == Phase::kSucceeded || phase == Phase::kFailed; }

  std::string job_uid;
  std::string task;
  int64_t index = -1;
  int64_t version = 0;
  Time created;
  Phase phase = Phase::kPending;
  bool bound = false;
  bool names_volcano = false;
  bool ready = false;
  bool terminating = false;
  std::optional<int64_t> exit_code;  // Of its first container.
  int64_t restarts = 0;              // Of the container that has had most.
};

}  // namespace berth::scheduler::jobs
