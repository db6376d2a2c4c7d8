#include "engine/batch/cluster_state.h"

#include "engine/batch/profile.h"
#include "engine/batch/volcano_account.h"

namespace berth::engine {
namespace {

// A name has no slash, so the two forms cannot collide.
std::string JobKey(const Pod& pod) {
  return pod.group.empty() ? pod.Key() + "/" : pod.ns + "/" + pod.group;
}

bool IsPending(const Task& task) {
  const Pod& pod = *task.pod;
  return task.ours && task.stage == Task::Stage::kWaiting && pod.phase == Pod::Phase::kActive &&
         !pod.terminating && !pod.gated;
}

// A pod that does not end by itself, and that this scheduler cannot evict.
bool NeverLeaves(const Task& task) {
  constexpr int64_t kSystemPriority = 2'000'000'000;
  const Pod& pod = *task.placed;
  const bool serves = pod.controller.kind == "ReplicaSet" || pod.controller.kind == "StatefulSet";
  return task.stage == Task::Stage::kBound && !pod.terminating &&
         (pod.permanent || (!task.ours && (serves || pod.priority >= kSystemPriority)));
}

// Whether going from `before` to `after` could give another pod anything.
bool GivesWay(const Task& before, const Task& after) {
  return before.placed &&
         (!after.placed || before.node != after.node || before.pod->shape != after.pod->shape ||
          before.pod->labels != after.pod->labels ||
          before.pod->terminating != after.pod->terminating);
}

// Every node reports every minute, so a slight fall is left to the next review of waiting jobs.
bool HasCooled(const NodeMetric& before, const NodeMetric& after) {
  return std::ranges::any_of(kComputeParts, [&](const ComputePart& part) {
    return after.average.*part.amount < before.average.*part.amount / 10 * 9;
  });
}

}  // namespace

ClusterState::ClusterState(Profile& profile, std::set<std::string> scheduler_names)
    : profile_(profile),
      stores_(profile.stores),
      scheduler_names_(std::move(scheduler_names)),
      queues_(profile.queues),
      priority_classes_(profile.priority_classes),
      mix_(profile.PackedAccelerators()) {
  stores_.Subscribe<VolcanoAccount>();
}

void ClusterState::SetNode(const std::string& name, const std::shared_ptr<const Node>& node) {
  if (const auto slot = nodes_.Find(name); slot && node && nodes_[*slot] == *node)
    return;  // A heartbeat.
  for (NodeTable* table : {&nodes(), &emptied_nodes_}) {
    if (node) {
      table->SetNode(node);
    } else {
      table->RemoveNode(name);
    }
  }
  changes_.room = changes_.lasting = true;
}

void ClusterState::SetPod(const std::string& key, PodPointer pod) {
  const auto known = tasks_.find(key);
  Task* old = known == tasks_.end() ? nullptr : known->second;
  if (!pod) {
    if (!old) return;
    changes_.room |= old->placed != nullptr;
    changes_.lasting |= old->placed && NeverLeaves(*old);
    Job& job = *old->job;
    RemoveTask(*old);
    return DropIfEmpty(job);
  }

  pod = profile_.Prepare(std::move(pod));
  if (old && *old->pod == *pod) return;
  const bool is_new = !old || old->pod->uid != pod->uid;
  if (is_new && pod->phase == Pod::Phase::kActive) mix_.Observe(pod->shape);
  Task task = is_new ? Task() : *old;
  task.pod = pod;
  task.ours = scheduler_names_.contains(pod->scheduler);
  if (!pod->node.empty()) {
    task.stage = Task::Stage::kBound;
    task.node = pod->node;
    task.placed = pod;
  }
  // A pod that is terminating still holds its room; one that has finished does not.
  if (pod->phase != Pod::Phase::kActive) task.placed = nullptr;

  const std::string job_key = JobKey(*pod);
  const auto [entry, added] = jobs_.try_emplace(job_key);
  Job& job = entry->second;
  if (old) {
    const bool gives_way = GivesWay(*old, task);
    changes_.room |= gives_way;
    changes_.lasting |= gives_way && NeverLeaves(*old);
    Job& before = *old->job;
    RemoveTask(*old);
    if (&before != &job) DropIfEmpty(before);
  }
  if (added) {
    job = {.key = job_key, .grouped = !pod->group.empty()};
    if (!job.grouped && task.ours) job.queue = pod->queue.empty() ? kDefaultQueue : pod->queue;
    Post(job, 1);
  }
  task.job = &job;
  Task& stored = job.tasks[pod->name] = std::move(task);
  tasks_[key] = &stored;
  Account(stored, 1);
  NoteChanged(job);
}

void ClusterState::SetGroup(const std::string& key, std::shared_ptr<const PodGroup> group) {
  if (group) group = profile_.Prepare(std::move(group));
  const auto [entry, added] = jobs_.try_emplace(key);
  Job& job = entry->second;
  if (job.group && group && *job.group == *group) return;
  if (!added) Post(job, -1);
  const std::string queue = group ? group->queue : "";
  job.admitted &= queue == job.queue;
  if (queue != job.queue) TouchNodesOf(job);
  job.key = key;
  job.grouped = true;
  job.queue = queue;
  job.group = std::move(group);
  Post(job, 1);
  NoteChanged(job);
  DropIfEmpty(job);
}

void ClusterState::SetMetric(const std::string& node,
                             const std::shared_ptr<const NodeMetric>& metric) {
  Store<NodeMetric>& metrics = *stores_.Subscribed<NodeMetric>();
  if (const NodeMetric* old = metrics.Find(node)) {
    metrics_by_age_.erase({old->updated, node});
    changes_.room |= !metric || HasCooled(*old, *metric);
  }
  if (metric) metrics_by_age_.emplace(metric->updated, node);
  if (const auto slot = nodes_.Find(node); metrics.Set(node, metric) && slot) nodes_.Touch(*slot);
}

void ClusterState::ExpireMetrics(Time now) {
  while (!metrics_by_age_.empty() && metrics_by_age_.begin()->first + NodeMetric::kLifetime < now)
    SetMetric(std::string(metrics_by_age_.begin()->second), nullptr);
}

void ClusterState::Release(const Pod& pod) {
  Task* task = FindTask(pod);
  if (!task || task->stage != Task::Stage::kAssumed) return;
  Unseat(*task);
  changes_.room = true;
  NoteChanged(*task->job);
}

void ClusterState::Spare(const Pod& pod, Time until) {
  Task* task = FindTask(pod);
  if (!task) return;
  Account(*task, -1);
  task->evicting = false;
  task->spared_until = until;
  Account(*task, 1);
  changes_.room = true;
}

void ClusterState::Seat(Task& task, Task::Stage stage, const std::string& node, PodPointer placed) {
  Account(task, -1);
  task.stage = stage;
  task.seated_as = ++seatings_;
  task.node = node;
  task.placed = std::move(placed);
  Account(task, 1);
}

void ClusterState::Unseat(Task& task) { Seat(task, Task::Stage::kWaiting, "", nullptr); }

void ClusterState::SetLifted(Task& task, bool lifted) {
  task.lifted = lifted;
  Account(task, lifted ? -1 : 1);
}

void ClusterState::Evict(Task& task) {
  assert(task.lifted);  // It joins the leaving pods when it is put back.
  task.evicting = true;
}

void ClusterState::SetHopeless(Job& job, bool hopeless) {
  if (job.hopeless == hopeless) return;
  Post(job, -1);
  job.hopeless = hopeless;
  Post(job, 1);
}

void ClusterState::TouchNodesOf(const Job& job) {
  for (const auto& [name, task] : job.tasks) {
    if (const auto slot = task.placed ? nodes_.Find(task.node) : std::nullopt) nodes_.Touch(*slot);
  }
}

void ClusterState::NoteChanged(const Job& job) {
  if (changes_.jobs.empty() || changes_.jobs.back() != job.key) changes_.jobs.push_back(job.key);
}

ClusterState::Changes ClusterState::TakeChanges() {
  std::ranges::sort(changes_.jobs);
  changes_.jobs.erase(std::unique(changes_.jobs.begin(), changes_.jobs.end()), changes_.jobs.end());
  for (const std::string& key : changes_.jobs) {
    if (Job* job = FindJob(key)) Refresh(*job);
  }
  return std::exchange(changes_, {});
}

Job* ClusterState::FindJob(const std::string& key) {
  const auto found = jobs_.find(key);
  return found == jobs_.end() ? nullptr : &found->second;
}

const Task* ClusterState::FindTask(const std::string& pod_key) const {
  const auto found = tasks_.find(pod_key);
  return found == tasks_.end() ? nullptr : found->second;
}

Task* ClusterState::FindTask(const Pod& pod) {
  const auto found = tasks_.find(pod.Key());
  return found != tasks_.end() && found->second->pod->uid == pod.uid ? found->second : nullptr;
}

const ClusterState::QueueUsage& ClusterState::UsageOf(const std::string& queue) const {
  static const QueueUsage kNone;
  const auto found = usage_.find(queue);
  return found == usage_.end() ? kNone : found->second;
}

const Queue* ClusterState::FindQueue(const std::string& name) const {
  static const Queue kPlain;
  const Queue* queue = queues_.Find(name);
  return !queue && name == kDefaultQueue ? &kPlain : queue;
}

bool ClusterState::MayPreempt(const Pod& pod) const {
  const PriorityClass* named = priority_classes_.Find(pod.priority_class);
  return !pod.never_preempts && !(named && named->never_preempts);
}

bool ClusterState::BesideVolcano() const {
  return !stores_.Subscribed<VolcanoAccount>()->all().empty();
}

void ClusterState::RemoveTask(Task& task) {
  Account(task, -1);
  const PodPointer pod = task.pod;
  NoteChanged(*task.job);
  tasks_.erase(pod->Key());
  task.job->tasks.erase(pod->name);
}

// Enters a task into every ledger, or takes it out.
void ClusterState::Account(Task& task, int sign) {
  Job& job = *task.job;
  if (task.placed) {
    for (NodeTable* table : {&nodes(), &emptied_nodes_}) {
      if (table->emptied() && !NeverLeaves(task)) break;
      if (sign > 0) {
        table->AddPod(task.placed, task.node);
      } else {
        table->RemovePod(*task.placed, task.node);
      }
    }
    job.allocated.Add(task.placed->shape.requests, sign);
    usage_[job.queue].allocated.Add(task.placed->shape.requests, sign);
    if (sign < 0) leaving_.erase(&task);
    if (sign > 0 && task.Leaving()) leaving_.insert(&task);
  } else if (IsPending(task)) {
    job.pending.Add(task.pod->shape.requests, sign);
    if (!job.hopeless) usage_[job.queue].pending.Add(task.pod->shape.requests, sign);
  }
}

// Enters a job into its queue, or takes it out.
void ClusterState::Post(Job& job, int sign) {
  QueueUsage& usage = usage_[job.queue];
  usage.allocated.Add(job.allocated, sign);
  if (!job.hopeless) usage.pending.Add(job.pending, sign);
  if ((usage.jobs_by_priority[job.priority] += sign) == 0)
    usage.jobs_by_priority.erase(job.priority);
  if (sign > 0) {
    usage.jobs[job.key] = &job;
  } else if (usage.jobs.erase(job.key); usage.jobs.empty()) {
    usage_.erase(job.queue);
  }
}

void ClusterState::Refresh(Job& job) {
  const auto value_of = [this](const std::string& name) -> std::optional<int64_t> {
    if (const PriorityClass* named = priority_classes_.Find(name)) return named->value;
    return std::nullopt;
  };
  const auto global_default = [this] {
    for (const auto& [name, priority_class] : priority_classes_.all()) {
      if (priority_class->global_default) return priority_class->value;
    }
    return int64_t{0};
  };
  std::optional<int64_t> highest;
  job.created = job.group ? job.group->created : Time::max();
  for (const auto& [name, task] : job.tasks) {
    const Pod& pod = *task.pod;
    const std::optional<int64_t> priority =
        pod.priority ? pod.priority : value_of(pod.priority_class);
    highest = std::max<std::optional<int64_t>>(highest, priority ? *priority : global_default());
    if (!job.group) job.created = std::min(job.created, pod.created);
  }
  if (job.group && value_of(job.group->priority_class))
    highest = value_of(job.group->priority_class);
  const int64_t priority = highest ? *highest : global_default();
  if (priority == job.priority) return;
  auto& counts = usage_.at(job.queue).jobs_by_priority;
  if (--counts[job.priority] == 0) counts.erase(job.priority);
  ++counts[job.priority = priority];
  TouchNodesOf(job);
}

void ClusterState::DropIfEmpty(Job& job) {
  if (job.group || !job.tasks.empty()) return;
  Post(job, -1);
  jobs_.erase(std::string(job.key));
}

}  // namespace berth::engine
