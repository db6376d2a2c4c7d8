#include "scheduler/wait_reporter.h"

namespace berth::scheduler {
namespace {

// A gang that is still being created has a new reason with every pod.
constexpr auto kSettlingTime = 500ms;
// Autoscalers act on the condition, so it cannot yield to bindings for ever.
constexpr auto kLongestYield = 15s;

}  // namespace

void WaitReporter::Report(const engine::Pod& pod, std::string reason, std::string message) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_.try_emplace(pod.Key(), Entry{.since = Stopwatch::now()}).first->second;
  entry = {pod.uid, std::move(reason), std::move(message), entry.since};
  queue_.AddAfter(pod.Key(), kSettlingTime);
}

void WaitReporter::Withdraw(const engine::Pod& pod) {
  const std::lock_guard lock(mutex_);
  entries_.erase(pod.Key());
}

kube::Workers WaitReporter::Start(std::function<bool()> yield) {
  return {"status of pod", 4, queue_, [this, yield = std::move(yield)](const std::string& key) {
            return Reconcile(key, yield());
          }};
}

kube::Outcome WaitReporter::Reconcile(const std::string& key, bool yield) {
  std::unique_lock lock(mutex_);
  const auto found = entries_.find(key);
  if (found == entries_.end()) return kube::Finished();
  if (yield && Stopwatch::now() - found->second.since < kLongestYield) {
    return kube::Next{kSettlingTime};
  }
  auto held = entries_.extract(found);
  lock.unlock();

  const Status status = Write(key, held.mapped());
  lock.lock();
  if (!status.ok()) entries_.insert(std::move(held));  // Unless a newer reason has come.
  return kube::Finished(status);
}

Status WaitReporter::Write(const std::string& key, const Entry& entry) {
  const auto record = pods_.Get(key);
  if (!record || record->pod.uid != entry.uid || !record->pod.node.empty()) return {};
  const Json& present = record->scheduled_condition;
  const Json conditions = api::WithConditions(
      {{"status", {{"conditions", present.IsNull() ? Json() : Json::Array({present})}}}},
      {{"PodScheduled", false, entry.reason, entry.message}}, Now());
  if (conditions.Items().front() == present) return {};

  // The version makes this fail, rather than mark a pod that has just been bound.
  const Json patch{{"metadata", {{"resourceVersion", record->resource_version}}},
                   {"status", {{"conditions", conditions}}}};
  const kube::Ref status{api::kPod, record->pod.ns, record->pod.name, "status"};
  return IgnoreNotFound(
      client_.Send({"PATCH", status.Path(), patch.Dump(), "application/strategic-merge-patch+json"})
          .status());
}

}  // namespace berth::scheduler
