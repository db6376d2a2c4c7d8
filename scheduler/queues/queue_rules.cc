#include "scheduler/queues/queue_rules.h"

#include "engine/batch/job_status.h"
#include "scheduler/cluster_watch.h"

namespace berth::scheduler::queues {
namespace {

using engine::Queue;
using engine::Resources;

// With `unlimited`, a resource that `limit` leaves out has no limit.
std::string Excess(const std::string& what, const Resources& amounts, const std::string& of,
                   const Resources& limit, bool unlimited) {
  for (const auto& [resource, amount] : amounts) {
    const int64_t most = engine::AmountOf(limit, resource);
    if (amount <= most || (unlimited && !limit.contains(resource))) continue;
    return fmt::format("{} of {} {} exceeds {} of {}", what, engine::FormatAmount(resource, amount),
                       resource, of, engine::FormatAmount(resource, most));
  }
  return "";
}

// A job that may not start would wait for ever, and so would its queue.
bool IsBusy(const engine::ClusterState& state, const engine::Quota& quota,
            const std::string& queue) {
  if (!quota.Problem(queue).empty()) return !state.UsageOf(queue).allocated.Empty();
  return std::ranges::any_of(state.UsageOf(queue).jobs, [](const auto& entry) {
    const engine::Job& job = *entry.second;
    return job.group ? !engine::IsFinished(job) : !job.allocated.Empty() || !job.pending.Empty();
  });
}

}  // namespace

Queues Snapshot(const ClusterWatch& watch) {
  Queues queues;
  for (const auto& record : watch.of(api::kQueue).List())
    queues[record->key] = std::static_pointer_cast<const Queue>(record->decoded);
  return queues;
}

std::string WhyNoNewJobs(const Queues& queues, const std::string& name) {
  const auto is_child = [&](const auto& entry) { return entry.second->parent == name; };
  if (name == engine::kRootQueue || std::ranges::any_of(queues, is_child))
    return fmt::format("queue {} has queues below it, and only leaves run jobs", name);
  const auto found = queues.find(name);
  if (found == queues.end())
    return name == engine::kDefaultQueue ? "" : fmt::format("queue {} does not exist", name);
  return found->second->closed ? fmt::format("queue {} is closed", name) : "";
}

std::string FaultOf(const Queues& queues, const std::string& name) {
  const auto found = queues.find(name);
  if (found == queues.end() || name == engine::kRootQueue) return "";
  const Queue& queue = *found->second;
  if (!queue.parent.empty() && queue.parent != engine::kRootQueue && !queues.contains(queue.parent))
    return fmt::format("its parent {} does not exist", queue.parent);
  engine::Totals guaranteed_below;
  engine::Totals deserved_below;
  for (const auto& [other, child] : queues) {
    if (child->parent != name) continue;
    guaranteed_below.Add(child->guarantee);
    deserved_below.Add(child->deserved);
  }
  for (const std::string& fault :
       {queue.obstacle,
        Excess("its guarantee", queue.guarantee, "its deserved", queue.deserved, true),
        Excess("its guarantee", queue.guarantee, "its capability", queue.capability, true),
        Excess("its deserved", queue.deserved, "its capability", queue.capability, true),
        Excess("its children's guarantee", guaranteed_below.ToResources(), "its own",
               queue.guarantee, false),
        Excess("its children's deserved", deserved_below.ToResources(), "its own", queue.deserved,
               false)}) {
    if (!fault.empty()) return fault;
  }
  return "";
}

std::set<std::string> Drained(const engine::ClusterState& state,
                              const engine::QuotaSettings& settings) {
  std::set<std::string> drained;
  for (const auto& [name, queue] : state.queues().all()) {
    if (queue->closed) drained.insert(name);
  }
  if (drained.empty()) return drained;
  const engine::Quota quota(settings, state);
  std::set<std::string> busy;
  for (const auto& [name, queue] : state.queues().all()) {
    if (!IsBusy(state, quota, name)) continue;
    for (std::string level = name; state.queues().Find(level) && busy.insert(level).second;
         level = state.queues().Find(level)->parent)
      drained.erase(level);
  }
  return drained;
}

}  // namespace berth::scheduler::queues
