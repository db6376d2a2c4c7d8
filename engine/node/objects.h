// The small kinds that plugins subscribe to.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "engine/selector.h"

namespace berth::engine {

struct Namespace {
  bool operator==(const Namespace&) const = default;

  StringMap labels;
};

struct PriorityClass {
  bool operator==(const PriorityClass&) const = default;

  int64_t value = 0;
  bool global_default = false;
  bool never_preempts = false;
};

// Something that groups pods by a selector.
struct PodOwner {
  bool operator==(const PodOwner&) const = default;

  Selector pods;
};
struct Service : PodOwner {};
struct ReplicationController : PodOwner {};
struct ReplicaSet : PodOwner {};
struct StatefulSet : PodOwner {};

struct DisruptionBudget {
  bool operator==(const DisruptionBudget&) const = default;

  Selector pods;
  int64_t allowed = 0;
  std::set<std::string> disrupted;  // Pods that `allowed` already counts as gone.
};

struct ResourceClaim {
  bool operator==(const ResourceClaim&) const = default;

  bool allocated = false;
  std::vector<Selector> nodes;  // Any one must match, unless there are none.
};

// A part of the network, in which nodes are the closer the lower its tier is.
struct HyperNode {
  struct Member {
    bool operator==(const Member&) const = default;

    bool is_node = true;
    // Exactly one of the three says which.
    std::string name;
    std::string pattern;
    Selector labels = Selector::Nothing();
  };

  bool operator==(const HyperNode&) const = default;

  int64_t tier = 0;
  std::string tier_name;
  std::vector<Member> members;
};

}  // namespace berth::engine
