#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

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

  // Into the pod's PodScheduled condition. This one alone is thread-safe.
  void ReportDelay(const engine::PodPointer& pod, const std::string& reason,
                   const std::string& message, const std::string& nominated_node = "");
  // Those of an incomplete gang are kept for ReportStalledGangs, since a gang that is still being
  // created has a new reason with every pod.
  void ReportWaits(std::vector<engine::Wait> waits);
  void ReportStalledGangs();
  void Withdraw(const engine::Pod& pod);

  // After each cycle. Reports at once the admission of a group whose pods wait for that to be made,
  // unless `tell_maker` returns that it has told their maker.
  void NoteTouchedGroups(engine::Scheduler& engine,
                         const std::function<bool(const std::string& group_key)>& tell_maker);
  // Neither writes where Volcano runs, since those objects are then its own.
  void ReportGroupsAndQueues(engine::Scheduler& engine);
  void CreateStandardQueues(const engine::ClusterState& state);

 private:
  struct IncompleteGang {
    std::vector<engine::Wait> waits;
    Stopwatch::time_point since;
    Stopwatch::time_point changed;
  };

  void ReportWait(const engine::Wait& wait);
  std::function<Status()> GroupWrite(const engine::Job& job);
  void Defer(const std::string& key, std::function<Status()> write);

  kube::Client& client_;
  const ClusterWatch& watch_;
  const std::function<Duration()> busy_for_;
  std::atomic<Time> create_queues_at_ = Time();
  std::map<std::string, IncompleteGang> incomplete_;  // By the group's key.
  std::set<std::string> touched_groups_;

  Errands errands_{"status of", 4};
};

}  // namespace berth::scheduler
