#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "engine/batch/job.h"
#include "engine/node/node_table.h"

namespace berth::engine {

// What a scheduler knows of its cluster, kept up to date one event at a time.
class ClusterState {
 public:
  // What has happened that could let a waiting job start.
  struct Changes {
    std::set<std::string> jobs;
    bool room = false;        // A node changed, or a pod left one.
    bool neighbours = false;  // A pod came onto a node.
  };

  // Each takes the object's key and its new value, which is null once it is deleted.
  void SetNode(const std::string& name, std::shared_ptr<const Node> node);
  void SetPod(const std::string& key, PodPointer pod);
  void SetGroup(const std::string& key, std::shared_ptr<const PodGroup> group);
  void SetPriorityClass(const std::string& name, std::optional<int64_t> value);
  void SetNamespace(const std::string& name, const StringMap* labels);

  // Counts a pod as on a node before the API server does.
  void Assume(Task& task, const std::string& node);
  void Unassume(Task& task);
  // Gives back the room of a pod whose binding was refused.
  void Release(const Pod& pod);

  const NodeTable& nodes() const { return nodes_; }
  Job* FindJob(const std::string& key);
  // The PodGroup's priority class or else, as for a lone pod, the highest priority of its pods.
  int64_t PriorityOf(const Job& job) const;

  Changes TakeChanges() { return std::exchange(changes_, {}); }

 private:
  Task* FindTask(const std::string& pod_key);
  void RemoveTask(const std::string& pod_key);
  void DropIfEmpty(const std::string& job_key);

  NodeTable nodes_;
  std::unordered_map<std::string, Job> jobs_;
  std::unordered_map<std::string, Task*> tasks_;
  std::unordered_map<std::string, int64_t> priority_classes_;
  Changes changes_;
};

}  // namespace berth::engine
