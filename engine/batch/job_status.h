// PodGroups' and Queues' statuses, as Volcano keeps them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "engine/batch/cluster_state.h"
#include "engine/batch/quota.h"

namespace berth::engine {

struct GroupStatus {
  enum class Phase : uint8_t { kPending, kInqueue, kRunning, kUnknown, kCompleted };

  Phase phase = Phase::kPending;
  int64_t running = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  std::optional<Wait> wait;  // Why it is below its minimum.
};

struct QueueStatus {
  std::map<GroupStatus::Phase, int64_t> groups;
  Totals allocated;  // With that of the queues below it.
};

// These two are for a job that has a PodGroup.
GroupStatus StatusOf(const Job& job);
bool IsFinished(const Job& job);

// Of every queue that has an object.
std::map<std::string, QueueStatus> QueueStatuses(const ClusterState& state,
                                                 const QuotaSettings& settings);

}  // namespace berth::engine
