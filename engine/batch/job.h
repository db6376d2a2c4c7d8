#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "engine/node/pod.h"

namespace berth::engine {

struct PodGroup {
  std::string Key() const { return ns + "/" + name; }
  bool operator==(const PodGroup&) const = default;

  std::string ns;
  std::string name;
  Time created;
  int64_t min_member = 1;
  std::map<std::string, int64_t> role_minima;
  std::string priority_class;
  // Why Berth cannot judge this group. Its pods then wait.
  std::string obstacle;
};

// A pod, and where the ledger has it.
struct Task {
  PodPointer pod;
  // The pod's own node or, until the API server confirms a binding, the one chosen for it.
  std::string node;
};

// Pods that start together: those of one PodGroup, or one pod that has none.
struct Job {
  bool grouped = false;
  std::shared_ptr<const PodGroup> group;  // Null until the PodGroup exists.
  std::map<std::string, Task> tasks;      // By the pod's name.
};

}  // namespace berth::engine
