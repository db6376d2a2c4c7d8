// Plugins that decide about whole jobs.
#pragma once

#include <optional>

#include "engine/batch/policy.h"

namespace berth::engine {

// drf: the lower dominant share of the cluster first.
JobOrder OrderJobsByShare();
// drf with enableHierarchy: the lower share for its weight first, level by level.
QueueOrder OrderQueuesByWeightedShare();
// drf: a victim must not end up with a smaller share than its claimant.
EvictionGuard GuardFairShare();

// sla: the earliest deadline first, and admission once it has passed.
JobOrder OrderJobsByDeadline(std::optional<Duration> waiting_time);
Admission AdmitOverdue(std::optional<Duration> waiting_time);

Admission AdmitWithinQuota();
// overcommit: promises may add up to `factor` times the cluster.
Admission AdmitWithinCluster(double factor);

// conformance: the pods that the cluster itself needs.
EvictionGuard GuardCriticalPods();
EvictionGuard GuardDisruptionBudgets(Stores& stores);
// A queue gives up only what it has beyond its share and its guarantee.
EvictionGuard GuardQueueShares();

struct NodeGroupSettings {
  bool strict = true;  // A queue without affinity may use no node at all.
  bool inherits = false;
  bool preference_by_order = false;
  bool filters = true;
  bool scores = true;
};
JobRule KeepToNodeGroups(const NodeGroupSettings& settings);

// task-topology: a job's roles are drawn together or kept apart, as its annotations say.
JobRule ArrangeRoles(int64_t weight);

// A job of several TPU pods stays inside one multi-host slice.
JobRule KeepInOneTpuSlice();

struct NetworkSettings {
  int64_t weight = 1;
  Resources resource_weights;
  bool packs_other_jobs = true;
  double fading = 0.8;
};
JobRule KeepInHyperNodes(Stores& stores, const NetworkSettings& settings);

}  // namespace berth::engine
