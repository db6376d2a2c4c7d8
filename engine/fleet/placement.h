#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/fleet/cluster.h"
#include "engine/selector.h"

namespace berth::engine {

class Fit;

struct Prioritizer {
  enum class Kind : uint8_t { kSteady, kBalance, kAllocatableCpu, kAllocatableMemory, kAddOn };
  // In the order of Kind.
  static constexpr std::array<std::string_view, 4> kBuiltIns{
      "Steady", "Balance", "ResourceAllocatableCPU", "ResourceAllocatableMemory"};

  std::string Name() const {
    return kind == Kind::kAddOn ? resource + "/" + score
                                : std::string(kBuiltIns[static_cast<size_t>(kind)]);
  }

  Kind kind = Kind::kSteady;
  int64_t weight = 1;
  std::string resource;  // For kAddOn: the AddOnPlacementScore, and the score in it.
  std::string score;
};

struct GroupRule {
  std::string name;
  Selector selector;
};

struct SpreadRule {
  std::string key;
  bool by_claim = false;
  int64_t max_skew = 1;
  bool required = false;
};

struct Placement {
  bool Wants(const std::string& cluster_set) const {
    return cluster_sets.empty() || std::ranges::count(cluster_sets, cluster_set) > 0;
  }

  std::vector<std::string> cluster_sets;  // Empty for all that its namespace binds.
  std::optional<size_t> count;
  std::vector<Selector> predicates;
  std::vector<Toleration> tolerations;
  // With none, a workload goes where it splinters the least room.
  std::vector<Prioritizer> prioritizers;
  std::vector<SpreadRule> spread;

  std::vector<GroupRule> groups;
  size_t group_size = 100;
  bool group_size_is_percent = true;
  bool sorted_by_score = false;
  // The least time between two writes that change only scores.
  Duration score_period = 1min;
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
  Fit* fit = nullptr;  // For a Placement with a workload.
};

}  // namespace berth::engine
