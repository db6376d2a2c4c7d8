// The points at which plugins decide about whole jobs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/batch/cluster_state.h"
#include "engine/pipeline.h"

namespace berth::engine {

class Commitments;
class Quota;

struct Situation {
  const ClusterState& state;
  const Quota& quota;
  Time now;
};

// Orders add numbers to a key. The lower key goes first, compared number by number.
using OrderKey = std::vector<double>;
using JobOrder = std::function<void(const Situation&, const Job&, bool started, OrderKey&)>;
using QueueOrder = std::function<void(const Situation&, const std::string& queue, OrderKey&)>;

// On admitting a PodGroup that has minResources.
struct Vote {
  bool permits = false;
  std::optional<Wait> refusal;
};
using Admission = std::function<Vote(const Situation&, const Job&, const Commitments&)>;

// Pods of one job that would have to go together. They alone are still in the ledger.
struct Sacrifice {
  const Job& claimant;
  const Resources& need;
  std::span<Task* const> pods;
  bool breaks_gang = false;
  std::span<Task* const> earlier;  // Chosen already for this claimant.
  std::span<Task* const> leaving;  // Evicted for another, or terminating.
};
// Returns whether the pods are protected.
using EvictionGuard = std::function<bool(const Situation&, const Sacrifice&)>;

// Nodes that a job's pods must stay within.
struct Confinement {
  Bitset nodes;
  std::string name;      // Completes "outside ...".
  std::string resource;  // If set, only the pods that request it are confined.
};

// What holds for one job's pods besides the profile's pipeline.
struct JobRules {
  // The job must keep to one of these, which are tried in order.
  void Confine(const std::vector<Confinement>& alternatives);
  // The plugins for one of the domains.
  Pipeline<Node> PluginsFor(size_t domain) const;

  Pipeline<Node> plugins;
  std::vector<std::vector<Confinement>> domains{1};
  std::vector<std::string> role_order;
};
using JobRule = std::function<void(const ClusterState&, const Job&, JobRules&)>;

}  // namespace berth::engine
