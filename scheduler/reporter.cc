#include "scheduler/reporter.h"

#include "api/volcano.h"

namespace berth::scheduler {
namespace {

// A gang that is still being created has a new reason with every pod.
constexpr auto kSettlingTime = 500ms;
// Autoscalers and controllers act on statuses, so they cannot yield to bindings for ever.
constexpr auto kLongestYield = 15s;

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
  Json present;
  if (!record.scheduled_condition.IsNull())
    present.At("status").At("conditions").Push(record.scheduled_condition);
  const Json conditions = api::WithConditions(present, {condition}, Now());
  if (conditions == present["status"]["conditions"] && nominated_node == record.nominated_node)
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

void Reporter::Withdraw(const engine::Pod& pod) { errands_.Drop("pod " + pod.Key()); }

void Reporter::ReportGroupsAndQueues(engine::Scheduler& engine) {
  engine::ClusterState& state = engine.state();
  const std::set<std::string> touched = engine.TakeTouchedGroups();
  if (state.BesideVolcano()) return;
  for (const std::string& key : touched) {
    const engine::Job* job = state.FindJob(key);
    const auto foreign = [](const auto& entry) { return !entry.second.ours; };
    if (!job || !job->group || (!job->tasks.empty() && std::ranges::all_of(job->tasks, foreign)))
      continue;
    Defer("PodGroup " + key, [this, key, status = engine::StatusOf(*job)] {
      const Json group = watch_.StatusHolder(api::kPodGroup, key);
      if (group.IsNull()) return Status();
      return client_.PatchStatus(api::kPodGroup, group,
                                 api::EncodeGroupStatus(group, status, Now()), /*subresource=*/"");
    });
  }
  for (auto& entry : engine::QueueStatuses(state, engine.profile().quota)) {
    Defer("Queue " + entry.first, [this, name = entry.first, status = std::move(entry.second)] {
      const Json queue = watch_.StatusHolder(api::kQueue, name);
      return queue.IsNull()
                 ? Status()
                 : client_.PatchStatus(api::kQueue, queue, api::EncodeQueueStatus(queue, status));
    });
  }
  CreateStandardQueues(state);
}

void Reporter::CreateStandardQueues(const engine::ClusterState& state) {
  // Where the CRD is absent, this fails each time.
  if (Now() - queues_created_ < 1min) return;
  queues_created_ = Now();
  for (const char* name : {engine::kRootQueue, engine::kDefaultQueue}) {
    if (state.queues().Find(name)) continue;
    Defer(fmt::format("Queue {}", name), [this, name] {
      Json queue = api::NewObject(api::kQueue, "", name);
      queue.At("spec").At("weight") = 1;
      const Status status = client_.Create(api::kQueue, queue).status();
      return absl::IsAlreadyExists(status) ? Status() : IgnoreNotFound(status);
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
