#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/fleet/cluster_table.h"
#include "engine/fleet/placement.h"

namespace berth::engine {

struct DecisionGroup {
  std::string name;
  std::vector<std::string> clusters;  // In name order.
};

struct Decision {
  enum class Outcome : uint8_t {
    kNoBindings,
    kNoIntersection,
    kSetsEmpty,
    kNoneMatched,
    kTooFew,
    kSatisfied,
  };

  std::set<std::string> Selected() const;

  Outcome outcome = Outcome::kSatisfied;
  std::string message;
  std::vector<DecisionGroup> groups = {{}};  // One empty group if nothing is selected.
  // When a toleration or a score that bears on this decision runs out.
  Time valid_until = Time::max();
};

// Selects clusters for a Placement. `bound_sets` are the cluster sets that its namespace may use.
Decision Decide(const ClusterTable& clusters, const std::map<std::string, Selector>& bound_sets,
                const ClusterRequest& request);

}  // namespace berth::engine
