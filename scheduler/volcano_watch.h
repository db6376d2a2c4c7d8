#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "engine/batch/cluster_state.h"
#include "kube/event_feed.h"
#include "kube/work_queue.h"
#include "scheduler/pod_record.h"

namespace berth::scheduler {

// Tells the state whether Volcano runs in the cluster. Anyone can give a pod Volcano's label, so
// one counts only if its ServiceAccount may update PodGroups in every namespace.
class VolcanoWatch {
 public:
  // Make it before `pods` runs. `state` is touched only inside `events`.
  VolcanoWatch(kube::Client& client, PodCache& pods, kube::EventFeed& events,
               engine::ClusterState& state);

  // Call once `pods` has synced. Returns when the verdicts on its pods wait in `events`.
  void Start();

 private:
  void Count(const PodCache::Pointer& record, int sign);
  kube::Outcome Judge(const std::string& account);
  void Tell(const std::string& account, bool is_volcano);

  kube::Client& client_;
  kube::EventFeed& events_;
  engine::ClusterState& state_;

  std::mutex mutex_;
  std::map<std::string, int> claimants_;  // Pods with the label, by their account's key.

  kube::WorkQueue queue_;
  std::optional<kube::Workers> workers_;
};

}  // namespace berth::scheduler
