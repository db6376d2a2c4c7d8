#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "engine/resources.h"
#include "engine/taint.h"

namespace berth::engine {

class NodeTable;
struct Pod;

struct Node {
  using Table = NodeTable;
  using Request = Pod;

  bool operator==(const Node&) const = default;

  std::string name;
  StringMap labels;
  StringMap attributes;  // The fields that matchFields can name.
  std::vector<Taint> taints;
  Resources allocatable;
  Resources device_capacity;  // Of extended resources, unhealthy units included.
  StringMap annotations;
  std::vector<std::pair<size_t, int64_t>> images;  // The hash of each name, in order, and its size.
  bool usable = true;                              // Ready, and not cordoned.
};

}  // namespace berth::engine
