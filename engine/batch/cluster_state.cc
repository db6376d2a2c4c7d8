#include "engine/batch/cluster_state.h"

#include <limits>

namespace berth::engine {
namespace {

// A name has no slash, so the two forms cannot collide.
std::string JobKey(const Pod& pod) {
  return pod.group.empty() ? pod.Key() + "/" : pod.ns + "/" + pod.group;
}

// A pod that is terminating still holds its room; one that has finished does not.
bool HoldsRoom(const Task& task) {
  return !task.node.empty() && task.pod->phase == Pod::Phase::kActive;
}

}  // namespace

void ClusterState::SetNode(const std::string& name, std::shared_ptr<const Node> node) {
  if (!node) {
    nodes_.RemoveNode(name);
  } else if (const auto slot = nodes_.Find(name); slot && nodes_[*slot] == *node) {
    return;  // Most updates are heartbeats.
  } else {
    nodes_.SetNode(std::move(node));
  }
  changes_.room = true;
}

void ClusterState::SetPod(const std::string& key, PodPointer pod) {
  Task task{std::move(pod)};
  if (task.pod) task.node = task.pod->node;
  bool stays = false;
  if (const Task* old = FindTask(key)) {
    if (task.pod && *old->pod == *task.pod) return;
    if (task.pod && task.node.empty() && old->pod->uid == task.pod->uid) task.node = old->node;
    stays = task.pod && HoldsRoom(task) && old->node == task.node &&
            old->pod->shape == task.pod->shape && old->pod->labels == task.pod->labels &&
            old->pod->terminating == task.pod->terminating;
    changes_.room |= HoldsRoom(*old) && !stays;
    RemoveTask(key);
  }
  if (!task.pod) return;

  if (HoldsRoom(task)) {
    nodes_.AddPod(task.pod, task.node);
    changes_.neighbours |= !stays;
  }
  const std::string job_key = JobKey(*task.pod);
  Job& job = jobs_[job_key];
  job.grouped = !task.pod->group.empty();
  Task& stored = job.tasks[task.pod->name];
  stored = std::move(task);
  tasks_[key] = &stored;
  changes_.jobs.insert(job_key);
}

void ClusterState::SetGroup(const std::string& key, std::shared_ptr<const PodGroup> group) {
  Job& job = jobs_[key];
  if (job.group && group && *job.group == *group) return;
  job.grouped = true;
  job.group = std::move(group);
  changes_.jobs.insert(key);
  DropIfEmpty(key);
}

void ClusterState::SetPriorityClass(const std::string& name, std::optional<int64_t> value) {
  if (value) {
    priority_classes_[name] = *value;
  } else {
    priority_classes_.erase(name);
  }
}

void ClusterState::SetNamespace(const std::string& name, const StringMap* labels) {
  nodes_.SetNamespace(name, labels);
  changes_.room = true;
}

void ClusterState::Assume(Task& task, const std::string& node) {
  task.node = node;
  nodes_.AddPod(task.pod, node);
}

void ClusterState::Unassume(Task& task) {
  if (HoldsRoom(task)) nodes_.RemovePod(*task.pod, task.node);
  task.node.clear();
}

void ClusterState::Release(const Pod& pod) {
  Task* task = FindTask(pod.Key());
  if (!task || task->pod->uid != pod.uid || !task->pod->node.empty()) return;
  Unassume(*task);
  changes_.room = true;
  changes_.jobs.insert(JobKey(*task->pod));
}

Job* ClusterState::FindJob(const std::string& key) {
  const auto found = jobs_.find(key);
  return found == jobs_.end() ? nullptr : &found->second;
}

int64_t ClusterState::PriorityOf(const Job& job) const {
  if (job.group) {
    const auto named = priority_classes_.find(job.group->priority_class);
    if (named != priority_classes_.end()) return named->second;
  }
  int64_t highest = std::numeric_limits<int32_t>::min();
  for (const auto& [name, task] : job.tasks) highest = std::max(highest, task.pod->priority);
  return highest;
}

Task* ClusterState::FindTask(const std::string& pod_key) {
  const auto found = tasks_.find(pod_key);
  return found == tasks_.end() ? nullptr : found->second;
}

void ClusterState::RemoveTask(const std::string& pod_key) {
  Task& task = *tasks_.extract(pod_key).mapped();
  Unassume(task);
  const PodPointer pod = task.pod;
  const std::string job_key = JobKey(*pod);
  jobs_[job_key].tasks.erase(pod->name);
  changes_.jobs.insert(job_key);
  DropIfEmpty(job_key);
}

void ClusterState::DropIfEmpty(const std::string& job_key) {
  const auto job = jobs_.find(job_key);
  if (!job->second.group && job->second.tasks.empty()) jobs_.erase(job);
}

}  // namespace berth::engine
