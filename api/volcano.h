// Volcano's kinds. A fault in one becomes its `obstacle`, and is also put into `problem`.
#pragma once

#include "base/json.h"
#include "engine/batch/job.h"
#include "engine/batch/job_status.h"
#include "engine/batch/queue.h"
#include "engine/node/objects.h"

namespace berth::api {

engine::PodGroup DecodePodGroup(const Json& object, Status& problem);
engine::Queue DecodeQueue(const Json& object, Status& problem);
engine::HyperNode DecodeHyperNode(const Json& object, Status& problem);

// The members of the status that `object` should have.
Json EncodeGroupStatus(const Json& object, const engine::GroupStatus& status, Time now);
Json EncodeQueueStatus(const Json& object, const engine::QueueStatus& status);

}  // namespace berth::api
