#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "engine/resources.h"
#include "engine/taint.h"

namespace berth::engine {

class ClusterTable;
struct ClusterRequest;

struct Cluster {
  using Table = ClusterTable;
  using Request = ClusterRequest;

  bool operator==(const Cluster&) const = default;

  std::string name;
  StringMap labels;
  StringMap attributes;  // Its claims.
  std::vector<Taint> taints;
  Resources allocatable;
};

// What one addon reports about one cluster.
struct ScoreReport {
  struct Score {
    bool operator==(const Score&) const = default;

    int64_t value = 0;
    std::optional<int64_t> amount;  // What the value was rounded from, if the addon says.
  };

  std::map<std::string, Score> scores;
  Time valid_until = Time::max();
};

}  // namespace berth::engine
