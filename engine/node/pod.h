#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/node.h"
#include "engine/selector.h"

namespace berth::engine {

struct NodePreference {
  bool operator==(const NodePreference&) const = default;

  int64_t weight = 0;
  Selector selector;
};

struct HostPort {
  bool operator==(const HostPort&) const = default;

  std::string address;  // Empty for all.
  std::string port;     // Such as "8080/TCP".
};

// All that decides whether, and how well, a pod suits a node taken alone. Pods with equal shapes
// share one evaluation.
struct PodShape {
  bool operator==(const PodShape&) const = default;

  Resources requests;
  std::vector<Selector> selectors;  // Any one must match, unless there are none.
  std::vector<NodePreference> preferences;
  std::vector<Toleration> tolerations;
  std::vector<HostPort> host_ports;
};

struct PodShapeHash {
  size_t operator()(const PodShape& shape) const;
};

// The pods that an affinity or anti-affinity term is about, and what counts as near them.
struct AffinityTerm {
  bool operator==(const AffinityTerm&) const = default;

  std::string topology_key;
  Selector pods;
  std::vector<std::string> namespaces;
  std::optional<Selector> namespace_selector;
};

struct SpreadConstraint {
  bool operator==(const SpreadConstraint&) const = default;

  std::string topology_key;
  Selector pods;
  int64_t max_skew = 1;
  int64_t min_domains = 1;
  bool honours_affinity = true;
  bool honours_taints = false;
};

struct Pod {
  enum class Phase : uint8_t { kActive, kSucceeded, kFailed };

  std::string Key() const { return ns + "/" + name; }
  bool operator==(const Pod&) const = default;

  // What the shared plugins ask of a request.
  const std::vector<Selector>& selectors() const { return shape.selectors; }
  bool Tolerates(const Taint& taint) const;
  bool IsBarredBy(const Taint& taint, const Node& node) const;

  std::string ns;
  std::string name;
  std::string uid;
  StringMap labels;
  Time created;
  std::string scheduler;
  std::string group;
  std::string role;
  int64_t priority = 0;

  std::string node;  // Empty until bound.
  Phase phase = Phase::kActive;
  bool terminating = false;
  bool gated = false;
  // Why Berth cannot judge this pod. It then waits, and is never bound blind.
  std::string obstacle;

  PodShape shape;
  std::vector<AffinityTerm> affinity;
  std::vector<AffinityTerm> anti_affinity;
  std::vector<SpreadConstraint> spread;
};

using PodPointer = std::shared_ptr<const Pod>;

}  // namespace berth::engine
