#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/fleet/cluster_table.h"
#include "engine/fleet/placement.h"

namespace berth::engine {

// The cluster sets that a namespace may use, by name.
using BoundSets = std::map<std::string, Selector>;
using ClusterScores = std::map<std::string, int64_t>;

struct DecisionGroup {
  bool operator==(const DecisionGroup&) const = default;

  std::string name;
  std::vector<std::string> clusters;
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

  bool operator==(const Decision&) const = default;

  std::set<std::string> Selected() const;
  // Sorted and cut to size. One empty group if nothing is selected.
  std::vector<DecisionGroup> Groups(const Placement& placement) const;

  Outcome outcome = Outcome::kSatisfied;
  std::string message;
  ClusterScores scores;  // Of the selected clusters.
  std::vector<DecisionGroup> by_rule;
  // When a toleration or a score that bears on this decision runs out.
  Time valid_until = Time::max();
};

Decision Decide(const ClusterTable& clusters, const BoundSets& sets, const ClusterRequest& request);

// How one cluster fares in a decision.
struct Assessment {
  std::string cluster;
  bool selected = false;
  std::string refusal;  // Empty if it passes the filters.
  int64_t score = 0;
  std::map<std::string, int64_t> by_plugin;
};

// Every cluster of the sets: those that pass the filters, best first, and then the rest by name.
std::vector<Assessment> Assess(const ClusterTable& clusters, const BoundSets& sets,
                               const ClusterRequest& request, const Decision& decision);

// The clusters of those sets that the Placement asks for.
Bitset MembersOf(const ClusterTable& clusters, const BoundSets& sets, const Placement& placement);

}  // namespace berth::engine
