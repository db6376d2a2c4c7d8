#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "engine/batch/queue.h"
#include "engine/fleet/node_survey.h"
#include "engine/fleet/workload.h"
#include "engine/node/objects.h"
#include "engine/store.h"

namespace berth::engine {

struct Profile;

// How a cluster's scheduler is set up.
struct SchedulerSetup {
  // Fails if the configuration is not valid.
  static Result<SchedulerSetup> Of(std::string configuration,
                                   std::vector<std::string> accelerators);

  // The profile, without evictions: only what can start at once counts as fitting.
  std::unique_ptr<Profile> MakeProfile() const;

  std::string configuration = "{}";
  std::vector<std::string> accelerators;

  // What follows from those.
  bool checks_selectors = true;
  bool checks_taints = true;
  std::set<std::string> ignored_resources;
};

struct QueueUse {
  bool operator==(const QueueUse&) const = default;

  Resources allocated;
  Resources promised;  // To the admitted PodGroups that have no waiting pods.
};

// Pods that wait in a cluster.
struct WaitingJob {
  std::string claim;  // The key of the claim that they are labelled with, if any.
  std::shared_ptr<const Workload> workload;
};

// The pods that are labelled with one claim.
struct ClaimedPods {
  int64_t Bound() const {
    int64_t count = 0;
    for (const auto& [requests, pods] : bound) count = SaturatingAdd(count, pods);
    return count;
  }

  int64_t waiting = 0;
  std::vector<std::pair<Resources, int64_t>> bound;  // How many with each set of requests.
  int64_t finished = 0;
};

// What a cluster's agent has reported.
struct ClusterReport {
  // A cluster that has been silent for longer takes no new work.
  static constexpr Duration kFreshFor = 35s;
  // Only the front of a cluster's own line is reported.
  static constexpr size_t kMostWaitingJobs = 100;
  static constexpr int64_t kMostWaitingPods = 5'000;

  bool FreshAt(Time now) const { return complete && now <= heard + kFreshFor; }

  NodeSurvey nodes;
  SchedulerSetup setup;
  Store<Queue> queues;
  Store<HyperNode> hyper_nodes;
  Store<PriorityClass> priority_classes;
  std::set<std::string> privileged_namespaces;
  std::map<std::string, QueueUse> queue_use;  // Other schedulers' pods are under the empty name.
  std::map<std::string, WaitingJob> waiting;
  std::map<std::string, ClaimedPods> claimed;

  bool complete = false;
  Time heard;
  // These rise when the report starts over or its setup changes; with any change; and with one that
  // could let more start.
  uint64_t epoch = 0;
  uint64_t version = 0;
  uint64_t easings = 0;
};

}  // namespace berth::engine
