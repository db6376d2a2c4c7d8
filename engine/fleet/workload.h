#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "engine/batch/job.h"

namespace berth::engine {

// Pods that are all alike.
struct PodSet {
  bool operator==(const PodSet&) const = default;

  int64_t count = 0;
  Pod pod;
};

// Pods that do not exist yet, or that wait.
struct GangSpec {
  static constexpr int kMostFootholds = 64;

  bool operator==(const GangSpec&) const = default;

  int64_t Size() const;

  // Lowers the minimum for a pod that has a node already.
  void CountStarted(const std::string& role, int64_t pods);

  PodGroup group;
  std::vector<PodSet> sets;
  // Nodes on which its other pods run, which may tie it to a slice or a part of the network. Each
  // has none of the resources that they use there.
  std::map<std::string, Resources> footholds;
};

// Stands for pods that have no PodGroup. One job costs less to try than one for each pod.
PodGroup GroupOfLoners(const std::string& ns, const std::string& name, const std::string& queue);

// What has to start in one cluster.
struct Workload {
  static constexpr int64_t kMostPods = 20'000;
  static constexpr size_t kMostSets = 100;

  bool operator==(const Workload&) const = default;

  int64_t Size() const;

  // Drops the rules that an inventory cannot decide, and names them in `undecided`.
  void SetAsideUndecidable();

  // What is left to come once pods with these requests have nodes.
  Workload Less(const std::vector<std::pair<Resources, int64_t>>& started) const;

  std::vector<GangSpec> gangs;
  std::set<std::string> undecided;

  // Without these, an API server would refuse its pods.
  std::set<std::string> needed_priority_classes;
  // Why its pods need a namespace that is labelled privileged. Empty if they do not.
  std::string needs_privilege;
};

}  // namespace berth::engine
