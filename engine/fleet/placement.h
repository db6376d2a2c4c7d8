#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/fleet/cluster.h"
#include "engine/selector.h"

namespace berth::engine {

struct Prioritizer {
  enum class Kind : uint8_t { kSteady, kBalance, kAllocatableCpu, kAllocatableMemory, kAddOn };

  Kind kind = Kind::kSteady;
  int64_t weight = 1;
  std::string resource;  // For kAddOn: the AddOnPlacementScore, and the score in it.
  std::string score;
};

struct GroupRule {
  std::string name;
  Selector selector;
};

struct Placement {
  std::vector<std::string> cluster_sets;  // Empty for all that its namespace binds.
  std::optional<size_t> count;
  std::vector<Selector> predicates;
  std::vector<Toleration> tolerations;
  std::vector<Prioritizer> prioritizers;

  std::vector<GroupRule> groups;
  size_t group_size = 100;
  bool group_size_is_percent = true;
};

// A Placement at one moment.
struct ClusterRequest {
  // What the shared plugins ask of a request.
  const std::vector<Selector>& selectors() const { return placement.predicates; }
  bool IsBarredBy(const Taint& taint, const Cluster& cluster) const {
    if (taint.effect == "PreferNoSelect") return false;
    if (taint.effect == "NoSelectIfNew" && incumbents.contains(cluster.name)) return false;
    return ToleratedUntil(placement.tolerations, taint) <= now;
  }

  const Placement& placement;
  const std::set<std::string>& incumbents;  // The clusters that it selects at present.
  Time now;
};

}  // namespace berth::engine
