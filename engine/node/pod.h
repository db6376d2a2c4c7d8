#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/node.h"
#include "engine/node/node_metric.h"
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
  // For devices: each container's extended resources, and the annotations that steer them.
  std::vector<Resources> container_devices;
  StringMap device_options;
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
  int64_t weight = 0;  // Of a preferred term. Negative for anti-affinity.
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

// A pod's part of one card.
struct CardUse {
  bool operator==(const CardUse&) const = default;

  std::string_view device;  // Device::name() of the device that gave it.
  int64_t index = 0;
  std::string id;
  int64_t memory = 0;
  int64_t cores = 0;
  size_t container = 0;
};

// How an unbound claim is to be served on the pod's node.
struct VolumeChoice {
  bool operator==(const VolumeChoice&) const = default;

  std::string claim;
  std::string volume;  // Empty if one is to be provisioned.
};

struct ObjectName {
  bool operator==(const ObjectName&) const = default;

  std::string kind;
  std::string name;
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
  StringMap annotations;
  Time created;
  ObjectName controller;
  std::string scheduler;
  std::string group;
  std::string role;
  std::string queue;                // For a pod without a group.
  std::optional<int64_t> priority;  // The API server fills it in; a file may have only the class.
  std::string priority_class;
  bool never_preempts = false;

  std::string node;  // Empty until bound.
  Phase phase = Phase::kActive;
  bool running = false;
  Time running_since;
  bool permanent = false;  // It belongs to its node, so waiting for it to end is no use.
  bool terminating = false;
  Time gone_by;  // When its grace period ends.
  bool gated = false;
  // Why Berth cannot judge this pod. It then waits, and is never bound blind.
  std::string obstacle;

  PodShape shape;
  Compute limits;  // Zero for none.
  std::vector<AffinityTerm> affinity;
  std::vector<AffinityTerm> anti_affinity;
  std::vector<AffinityTerm> preferred_neighbours;
  std::vector<SpreadConstraint> spread;
  std::vector<SpreadConstraint> preferred_spread;
  std::vector<size_t> images;  // Hashes of their names.
  std::vector<std::string> volume_claims;
  std::vector<std::string> ephemeral_claims;  // Those of the volume claims that it must own.
  std::vector<std::string> resource_claims;   // An empty name is one that has not been made yet.

  // Filled in once it has a node.
  std::vector<CardUse> cards;
  std::vector<VolumeChoice> volume_choices;
};

using PodPointer = std::shared_ptr<const Pod>;

}  // namespace berth::engine
