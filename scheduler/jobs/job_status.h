// A Job's status.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "api/volcano_job.h"
#include "scheduler/jobs/ledger.h"

namespace berth::scheduler::jobs {

enum class Phase : uint8_t {
  kPending,
  kRunning,
  kRestarting,
  kAborting,
  kAborted,
  kCompleting,
  kTerminating,
  kCompleted,
  kTerminated,
  kFailed,
};

inline bool WantsPods(Phase phase) { return phase <= Phase::kRestarting; }
inline bool IsFinal(Phase phase) { return phase >= Phase::kCompleted; }
const std::string& NameOf(Phase phase);

// The reason of a Job that has failed without starting. It starts once its spec is mended.
inline constexpr const char* kInvalidSpec = "InvalidSpec";

struct Cause {
  bool operator==(const Cause&) const = default;

  std::string reason;
  std::string message;
};

// The part of the status that later decisions depend on.
struct Progress {
  static Progress Decode(const Json& job);

  bool operator==(const Progress&) const = default;

  Phase phase = Phase::kPending;
  Cause cause;
  int64_t version = 0;
  int64_t retries = 0;
  Ledger ledger;
};

struct Counts {
  int64_t pending = 0;
  int64_t running = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  int64_t unknown = 0;
  int64_t terminating = 0;
};

struct Census {
  Counts Total() const;

  std::map<std::string, Counts> tasks;
};

// The status of `object` with another phase and cause.
Json WithState(const Json& object, Phase phase, const Cause& cause, Time now);
Json EncodeStatus(const Json& object, const api::VolcanoJob& job, const Progress& progress,
                  const Census& census, Time now);

}  // namespace berth::scheduler::jobs
