#include "scheduler/reporter.h"

#include "api/volcano.h"
#include "scheduler/queues/queue_rules.h"

namespace berth::scheduler {
namespace {

// Many a reason is gone again by then.
constexpr auto kSettlingTime = 500ms;
// Autoscalers and controllers act on statuses, so they cannot yield to bindings for ever.
constexpr auto kLongestYield = 15s;

// A gang whose pods come and go without end is explained all the same.
constexpr auto kLongestGrowth = 30s;

std::string GroupKey(const engine::Pod& pod) { return pod.ns + "/" + pod.group; }

// Autoscalers add nodes for "Unschedulable" alone.
const char* ReasonFor(engine::Wait::Cause cause) {
  switch (cause) {
    case engine::Wait::Cause::kNoRoom:
      return "Unschedulable";
    case engine::Wait::Cause::kQuota:
      return "HeldByQueue";
    case engine::Wait::Cause::kGangIncomplete:
      return "GangIncomplete";
    case engine::Wait::Cause::kEviction:
      return "WaitingForEviction";
    case engine::Wait::Cause::kUnsupported:
      break;
  }
  return "Unsupported";
}

Status WritePodStatus(kube::Client& client, const PodRecord& record,
                      const api::Condition& condition, const std::string& nominated_node) {
  const PodRecord::Report said = record.report ? *record.report : PodRecord::Report();
  Json present;
  if (!said.scheduled_condition.IsNull())
    present.At("status").At("conditions").Push(said.scheduled_condition);
  const Json conditions = api::WithConditions(present, {condition}, Now());
  if (conditions == present["status"]["conditions"] && nominated_node == said.nominated_node)
    return {};

  // The version makes this fail, rather than mark a pod that has just been bound.
  const Json patch{{"metadata", {{"resourceVersion", record.resource_version}}},
                   {"status", {{"conditions", conditions}, {"nominatedNodeName", nominated_node}}}};
  const kube::Ref status{api::kPod, record.pod.ns, record.pod.name, "status"};
  return IgnoreNotFound(
      client.Send({"PATCH", status.Path(), patch.Dump(), "application/strategic-merge-patch+json"})
          .status());
}

}  // namespace

void Reporter::ReportWait(const engine::Wait& wait) {
  ReportDelay(wait.pod, ReasonFor(wait.cause), wait.message, wait.nominated_node);
}

void Reporter::ReportDelay(const engine::PodPointer& pod, const std::string& reason,
                           const std::string& message, const std::string& nominated_node) {
  Defer("pod " + pod->Key(), [this, pod, nominated_node,
                              condition = api::Condition{"PodScheduled", false, reason, message}] {
    const PodCache::Pointer record = FindWaiting(watch_.pods(), *pod);
    return record ? WritePodStatus(client_, *record, condition, nominated_node) : Status();
  });
}

void Reporter::ReportWaits(std::vector<engine::Wait> waits) {
  const auto now = Stopwatch::now();
  for (engine::Wait& wait : waits) {
    if (wait.cause != engine::Wait::Cause::kGangIncomplete) {
      if (!incomplete_.empty()) incomplete_.erase(GroupKey(*wait.pod));
      ReportWait(wait);
      continue;
    }
    IncompleteGang& gang = incomplete_[GroupKey(*wait.pod)];
    if (gang.waits.empty()) gang.since = now;
    if (std::exchange(gang.changed, now) != now) gang.waits.clear();
    gang.waits.push_back(std::move(wait));
  }
}

void Reporter::ReportStalledGangs() {
  const auto now = Stopwatch::now();
  std::erase_if(incomplete_, [&](const auto& entry) {
    const IncompleteGang& gang = entry.second;
    if (now < std::min(gang.changed + 1s, gang.since + kLongestGrowth)) return false;
    for (const engine::Wait& wait : gang.waits) ReportWait(wait);
    return true;
  });
}

void Reporter::Withdraw(const engine::Pod& pod) {
  if (!incomplete_.empty()) incomplete_.erase(GroupKey(pod));
  errands_.Drop("pod " + pod.Key());
}

void Reporter::NoteTouchedGroups(engine::Scheduler& engine,
                                 const std::function<bool(const std::string&)>& tell_maker) {
  std::set<std::string> touched = engine.TakeTouchedGroups();
  for (const std::string& key : touched) {
    const engine::Job* job = engine.state().FindJob(key);
    if (!job || !job->group || !job->admitted || job->group->admitted ||
        engine.state().BesideVolcano() || tell_maker(key))
      continue;
    if (job->tasks.empty() && !job->group->min_resources.empty()) {
      errands_.Add("PodGroup " + key,
                   [write = GroupWrite(*job)] { return kube::Finished(write()); });
    }
  }
  touched_groups_.merge(touched);
}

std::function<Status()> Reporter::GroupWrite(const engine::Job& job) {
  // A Job that restarts has a new group of the same name, of which this status would not be true.
  const auto known = watch_.of(api::kPodGroup).Get(job.key);
  return [this, key = job.key, status = engine::StatusOf(job),
          uid = known ? api::Uid(known->status_holder) : ""] {
    const Json group = watch_.StatusHolder(api::kPodGroup, key);
    if (group.IsNull() || api::Uid(group) != uid) return Status();
    return client_.PatchStatus(api::kPodGroup, group, api::EncodeGroupStatus(group, status, Now()),
                               /*subresource=*/"");
  };
}

void Reporter::ReportGroupsAndQueues(engine::Scheduler& engine) {
  engine::ClusterState& state = engine.state();
  const std::set<std::string> touched = std::exchange(touched_groups_, {});
  if (state.BesideVolcano()) return;
  for (const std::string& key : touched) {
    const engine::Job* job = state.FindJob(key);
    const auto foreign = [](const auto& entry) { return !entry.second.ours; };
    if (job && job->group && (job->tasks.empty() || !std::ranges::all_of(job->tasks, foreign)))
      Defer("PodGroup " + key, GroupWrite(*job));
  }
  const std::set<std::string> drained = queues::Drained(state, engine.profile().quota);
  for (auto& entry : engine::QueueStatuses(state, engine.profile().quota)) {
    Defer("Queue " + entry.first, [this, name = entry.first, status = std::move(entry.second),
                                   is_drained = drained.contains(entry.first)] {
      const Json queue = watch_.StatusHolder(api::kQueue, name);
      if (queue.IsNull()) return Status();
      Json encoded = api::EncodeQueueStatus(queue, status);
      if (is_drained && encoded["state"].Text() == "Closing") encoded.At("state") = "Closed";
      return client_.PatchStatus(api::kQueue, queue, encoded);
    });
  }
}

void Reporter::CreateStandardQueues(const engine::ClusterState& state) {
  if (state.BesideVolcano() || Now() < create_queues_at_.load()) return;
  for (const char* name : {engine::kRootQueue, engine::kDefaultQueue}) {
    if (state.queues().Find(name)) continue;
    Defer(fmt::format("Queue {}", name), [this, name] {
      Json queue = api::NewObject(api::kQueue, "", name);
      queue.At("spec").At("weight") = 1;
      const Status status = client_.Create(api::kQueue, queue).status();
      if (status.ok() || absl::IsAlreadyExists(status)) return Status();
      create_queues_at_ = Now() + 1min;  // Where the CRD is absent, this fails each time.
      return IgnoreNotFound(status);
    });
  }
}

void Reporter::Defer(const std::string& key, std::function<Status()> write) {
  errands_.Add(
      key,
      [this, write = std::move(write)]() -> kube::Outcome {
        if (busy_for_() > 0s && busy_for_() < kLongestYield) return kube::Next{kSettlingTime};
        return kube::Finished(write());
      },
      kSettlingTime);
}

}  // namespace berth::scheduler
