#pragma once

#include <string>
#include <vector>

#include "hub/rollout/lanes.h"

namespace berth::hub::replica_sets {

// How far one Placement's rollout has come.
struct Progress {
  std::string placement;
  rollout::Lane lane;
  rollout::Plan plan;
  size_t works = 0;
  // Of the works that have the present template.
  size_t updated = 0;
  size_t applied = 0;
  size_t available = 0;
};

// `refusal` says why some work could not be written.
Json ReplicaSetStatus(const Json& set, const std::vector<Progress>& rollouts, const Status& refusal,
                      Time now);

}  // namespace berth::hub::replica_sets
