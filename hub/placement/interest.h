#pragma once

#include <string>

#include "engine/fleet/decision.h"

namespace berth::hub {

// What a Placement's last decision read, and so which changes call for another.
struct Interest {
  bool Uses(engine::Prioritizer::Kind kind) const;

  // Either may be null.
  bool MindsCluster(const engine::Cluster* before, const engine::Cluster* after) const;
  bool MindsScores(const engine::Cluster& cluster, const std::string& resource,
                   const engine::ScoreReport& before, const engine::ScoreReport& after,
                   Time now) const;

  engine::Placement placement;
  engine::BoundSets sets;
  // Otherwise its reason counts the clusters that its predicates leave out.
  bool satisfied = false;
};

}  // namespace berth::hub
