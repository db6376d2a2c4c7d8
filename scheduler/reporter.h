#pragma once

#include <functional>
#include <string>

#include "engine/batch/scheduler.h"
#include "scheduler/cluster_watch.h"
#include "scheduler/errands.h"

namespace berth::scheduler {

// Writes the statuses of pods, PodGroups and Queues: only when they change, and after the bindings,
// which are a better use of the API server's time.
class Reporter {
 public:
  // `busy_for` says for how long bindings have been going out without a break.
  Reporter(kube::Client& client, const ClusterWatch& watch, std::function<Duration()> busy_for)
      : client_(client), watch_(watch), busy_for_(std::move(busy_for)) {}

  // Into the pod's PodScheduled condition. Thread-safe.
  void ReportWait(const engine::Wait& wait);
  void ReportDelay(const engine::PodPointer& pod, const std::string& reason,
                   const std::string& message, const std::string& nominated_node = "");
  void Withdraw(const engine::Pod& pod);

  // Does nothing where Volcano runs, since those statuses are then its own.
  void ReportGroupsAndQueues(engine::Scheduler& engine);

 private:
  void Defer(const std::string& key, std::function<Status()> write);
  void CreateStandardQueues(const engine::ClusterState& state);

  kube::Client& client_;
  const ClusterWatch& watch_;
  const std::function<Duration()> busy_for_;
  Time queues_created_;

  Errands errands_{"status of", 4};
};

}  // namespace berth::scheduler
