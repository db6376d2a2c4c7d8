#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>

#include "kube/work_queue.h"
#include "scheduler/cluster_watch.h"

namespace berth::scheduler::gangs {

// Makes gangs of other controllers' pods. A waiting pod is kept from the engine until its owner has
// been read, which is one call for all of that owner's pods, and needs no cache of owners.
class OwnerGangs {
 public:
  using Report = std::function<void(const engine::PodPointer&, const std::string& message)>;

  // `state` is touched only inside `events`, and in Withholds. `report` says why a pod waits.
  OwnerGangs(kube::Client& client, ClusterWatch& watch, kube::EventFeed& events,
             engine::ClusterState& state, std::set<std::string> names, Report report);

  // A ClusterWatch::Withholder.
  bool Withholds(const PodRecord& subject, const PodCache::Pointer& after);

 private:
  using Pods = std::map<std::string, PodCache::Pointer>;

  bool NeedsOwner(const PodRecord& record);
  void Forget(const std::string& pod_key);
  void Release(const std::string& group_key);

  kube::Outcome Reconcile(const std::string& group_key);
  Status Gather(const std::string& group_key, const Pods& pods);
  Status DeleteIfEmpty(const std::string& group_key);

  kube::Client& client_;
  const ClusterWatch& watch_;
  kube::EventFeed& events_;
  engine::ClusterState& state_;
  const std::set<std::string> names_;
  const Report report_;

  // For the engine's thread alone.
  std::unordered_map<std::string, std::string> group_of_withheld_;
  std::set<std::string> loners_;  // The group keys of owners that want no gang, as lately read.
  Stopwatch::time_point loners_expire_;

  std::mutex mutex_;
  std::map<std::string, Pods> withheld_;  // By the key of the group that they may get.

  kube::WorkQueue queue_;
  kube::Workers workers_;
};

}  // namespace berth::scheduler::gangs
