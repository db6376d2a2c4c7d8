#pragma once

#include <cstdint>
#include <optional>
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

// Pods that do not exist yet, or that wait. Those without a PodGroup must all start.
struct GangSpec {
  bool operator==(const GangSpec&) const = default;

  int64_t Size() const;
  int64_t Minimum() const { return group ? group->min_member : Size(); }

  // Lowers the minimum for a pod that has a node already.
  void CountStarted(const std::string& role, int64_t pods);

  std::optional<PodGroup> group;
  std::vector<PodSet> sets;
};

// What has to start in one cluster.
struct Workload {
  static constexpr int64_t kMostPods = 20'000;

  bool operator==(const Workload&) const = default;

  int64_t Size() const;
  int64_t Minimum() const;

  // Drops the rules that an inventory cannot decide, and names them in `undecided`.
  void SetAsideUndecidable();

  // What is left to come once pods with these requests have nodes.
  Workload Less(const std::vector<std::pair<Resources, int64_t>>& started) const;

  std::vector<GangSpec> gangs;
  std::set<std::string> undecided;

  // For a workload whose pods an API server would otherwise refuse.
  bool needs_priority_classes = false;
  // Why its pods need a namespace that is labelled privileged. Empty if they do not.
  std::string needs_privilege;
};

}  // namespace berth::engine
