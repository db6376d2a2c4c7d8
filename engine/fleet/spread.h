#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/fleet/cluster_table.h"
#include "engine/fleet/placement.h"

namespace berth::engine {

// Keeps the clusters that a Placement selects even over the values of labels or claims.
class Spread {
 public:
  // The values that `eligible` clusters have are the domains.
  Spread(const ClusterTable& clusters, std::span<const SpreadRule> rules, const Bitset& eligible);

  // The position of the next cluster to take: the first that keeps every rule, else the first that
  // strays least from the optional ones, in their order. Empty if each breaks a required rule.
  std::optional<size_t> Next(std::span<const Slot> ranking) const;
  void Take(Slot slot);

 private:
  struct Tally {
    const SpreadRule& rule;
    const LabelColumn& column;
    std::vector<int64_t> taken;  // By the value's id. Negative for one that is not a domain.
    int64_t least = 0;
  };

  std::vector<Tally> tallies_;
};

}  // namespace berth::engine
