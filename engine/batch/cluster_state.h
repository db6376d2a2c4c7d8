#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <map>
#include <memory>
#include <set>
#include <string>

#include "engine/batch/job.h"
#include "engine/batch/queue.h"
#include "engine/node/node_table.h"
#include "engine/node/objects.h"
#include "engine/packing/mix.h"
#include "engine/store.h"

namespace berth::engine {

struct Profile;

// What a scheduler knows of its cluster, kept up to date one event at a time.
class ClusterState {
 public:
  // What has happened that could let a waiting job start.
  struct Changes {
    std::vector<std::string> jobs;
    bool room = false;     // A pod left a node, or a node or an object that plugins read changed.
    bool lasting = false;  // As `room`, but of pods only those that were never expected to leave.
  };

  struct QueueUsage {
    Totals allocated;
    Totals pending;                                    // Of the jobs that could run.
    absl::flat_hash_map<std::string_view, Job*> jobs;  // By key, in no order.
    std::map<int64_t, int64_t> jobs_by_priority;       // How many.
  };

  ClusterState(Profile& profile, std::set<std::string> scheduler_names);

  // Each takes the object's key and its new value, which is null once it is deleted.
  void SetNode(const std::string& name, const std::shared_ptr<const Node>& node);
  void SetPod(const std::string& key, PodPointer pod);
  void SetGroup(const std::string& key, std::shared_ptr<const PodGroup> group);
  // If the profile subscribes to metrics.
  void SetMetric(const std::string& node, const std::shared_ptr<const NodeMetric>& metric);
  // For any other kind that it subscribes to.
  template <class T>
  void Set(const std::string& key, std::shared_ptr<const T> object) {
    if (!stores_.Subscribed<T>()->Set(key, std::move(object))) return;
    changes_.room = changes_.lasting = true;
    if constexpr (std::is_same_v<T, PriorityClass>) {
      for (const auto& [job_key, job] : jobs_) NoteChanged(job);
    }
  }

  // Forgets the metrics that are too old to go by.
  void ExpireMetrics(Time now);

  // Gives back the room of a pod whose binding failed.
  void Release(const Pod& pod);
  // The pod's eviction was refused: it stays, and is not chosen again before `until`.
  void Spare(const Pod& pod, Time until);

  // For the scheduler's own decisions.
  void Seat(Task& task, Task::Stage stage, const std::string& node, PodPointer placed);
  void Unseat(Task& task);
  void SetLifted(Task& task, bool lifted);
  void Evict(Task& task);
  void SetHopeless(Job& job, bool hopeless);
  Changes TakeChanges();

  NodeTable& nodes() { return nodes_; }
  const NodeTable& nodes() const { return nodes_; }
  // The same nodes in the same slots, with only the pods that never leave.
  NodeTable& emptied_nodes() { return emptied_nodes_; }
  const Mix& mix() const { return mix_; }
  Job* FindJob(const std::string& key);
  const Task* FindTask(const std::string& pod_key) const;
  Task* FindTask(const Pod& pod);
  // By queue name, in no order. Other schedulers' pods are under the empty name.
  const absl::node_hash_map<std::string, QueueUsage>& usage() const { return usage_; }
  const QueueUsage& UsageOf(const std::string& queue) const;
  // The default queue exists even without an object.
  const Queue* FindQueue(const std::string& name) const;
  const Store<Queue>& queues() const { return queues_; }
  // The pods that hold room and are on their way out.
  const std::set<Task*>& leaving() const { return leaving_; }
  bool MayPreempt(const Pod& pod) const;
  // Volcano's own scheduler or controllers run here, so PodGroups' and Queues' statuses are theirs.
  bool BesideVolcano() const;

 private:
  // A node's metric counts as part of its row, as do its pods' queues and priorities.
  struct MeasuredNodes : NodeTable {
    using NodeTable::Touch;
  };

  void RemoveTask(Task& task);
  void Account(Task& task, int sign);
  void Post(Job& job, int sign);
  void TouchNodesOf(const Job& job);
  void NoteChanged(const Job& job);
  void Refresh(Job& job);
  void DropIfEmpty(Job& job);

  const Profile& profile_;
  Stores& stores_;
  const std::set<std::string> scheduler_names_;
  const Store<Queue>& queues_;
  const Store<PriorityClass>& priority_classes_;

  MeasuredNodes nodes_;
  NodeTable emptied_nodes_{/*emptied=*/true};
  absl::node_hash_map<std::string, Job> jobs_;
  absl::flat_hash_map<std::string, Task*> tasks_;
  absl::node_hash_map<std::string, QueueUsage> usage_;
  std::set<Task*> leaving_;
  uint64_t seatings_ = 0;
  std::set<std::pair<Time, std::string>> metrics_by_age_;
  Mix mix_;
  Changes changes_;
};

}  // namespace berth::engine
