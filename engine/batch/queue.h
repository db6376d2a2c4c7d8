#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/resources.h"

namespace berth::engine {

inline constexpr const char* kDefaultQueue = "default";
inline constexpr const char* kRootQueue = "root";

struct Queue {
  struct NodeGroups {
    bool operator==(const NodeGroups&) const = default;

    std::vector<std::string> required;
    std::vector<std::string> preferred;
  };

  bool operator==(const Queue&) const = default;

  int64_t weight = 1;
  int64_t priority = 0;
  bool reclaimable = true;
  bool closed = false;
  std::string parent;
  Resources capability;  // A resource that is left out is unlimited.
  Resources deserved;
  Resources guarantee;
  NodeGroups affinity;
  NodeGroups anti_affinity;
  std::string obstacle;  // Why its limits cannot be read. Its jobs then wait.
                         // For drf: the names and weights from the root down to this queue.
  std::vector<std::pair<std::string, int64_t>> hierarchy;
};

}  // namespace berth::engine
