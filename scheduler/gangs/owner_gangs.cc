#include "scheduler/gangs/owner_gangs.h"

#include "api/gang_annotations.h"
#include "api/volcano_job.h"
#include "scheduler/gangs/owner_group.h"
#include "scheduler/in_parallel.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::gangs {
namespace {

constexpr int kWorkers = 4;
constexpr auto kOwnerTrustedFor = 10s;
// Pods come and go in bursts, and looking for a group's last pod reads its whole namespace.
constexpr auto kEmptyFor = 2s;
// What generateName is sure to keep of an owner's name, even with an index after it.
constexpr size_t kKeptOfName = 40;

}  // namespace

OwnerGangs::OwnerGangs(kube::Client& client, ClusterWatch& watch, kube::EventFeed& events,
                       engine::ClusterState& state, std::set<std::string> names, Report report)
    : client_(client),
      watch_(watch),
      events_(events),
      state_(state),
      names_(std::move(names)),
      report_(std::move(report)),
      workers_("PodGroup", kWorkers, queue_, [this](const auto& key) { return Reconcile(key); }) {
  watch.of(api::kPodGroup).OnChange([this](const auto& before, const auto& after) {
    if (before || api::Annotation(after->status_holder, kOwnerGangMark).empty()) return;
    // Only the engine's thread waits for the cache of pods to be complete.
    events_.Post([this, key = after->key] { queue_.AddAfter(key, kEmptyFor); });
  });
}

bool OwnerGangs::Withholds(const PodRecord& subject, const PodCache::Pointer& after) {
  const engine::Pod& pod = subject.pod;
  if (!after && pod.group.starts_with(kGroupPrefix))
    queue_.AddAfter(pod.ns + "/" + pod.group, kEmptyFor);
  const bool was_withheld = !group_of_withheld_.empty() && group_of_withheld_.contains(pod.Key());
  if (was_withheld) Forget(pod.Key());
  if (!after || !NeedsOwner(subject)) return false;

  const std::string group_key = GroupKeyOf(subject);
  group_of_withheld_[pod.Key()] = group_key;
  const std::lock_guard lock(mutex_);
  withheld_[group_key][pod.Key()] = after;
  // Its own status changes with each report, which must not cut short the wait for a retry.
  queue_.AddAfter(group_key, was_withheld ? Duration(kOwnerTrustedFor) : 0s);
  return true;
}

bool OwnerGangs::NeedsOwner(const PodRecord& record) {
  const engine::Pod& pod = record.pod;
  if (!record.owner || pod.terminating || pod.phase != engine::Pod::Phase::kActive ||
      !names_.contains(pod.scheduler) || !(AnnotatedKindOf(record) || api::AsksForGang(pod)))
    return false;
  const engine::Task* known = state_.FindTask(pod.Key());
  if (known && known->pod->uid == pod.uid) return false;
  if (Stopwatch::now() > loners_expire_) {
    loners_.clear();
    loners_expire_ = Stopwatch::now() + kOwnerTrustedFor;
  }
  if (loners_.contains(GroupKeyOf(record)) && !api::AsksForGang(pod)) return false;
  // Volcano's controller groups the pods that name Volcano, and no others.
  return pod.scheduler != api::kVolcanoScheduler || !state_.BesideVolcano();
}

void OwnerGangs::Forget(const std::string& pod_key) {
  const std::string group_key = group_of_withheld_.extract(pod_key).mapped();
  const std::lock_guard lock(mutex_);
  const auto pods = withheld_.find(group_key);
  pods->second.erase(pod_key);
  if (pods->second.empty()) withheld_.erase(pods);
}

void OwnerGangs::Release(const std::string& group_key) {
  loners_.insert(group_key);
  std::unique_lock lock(mutex_);
  const auto pods = withheld_.extract(group_key);
  lock.unlock();
  if (!pods) return;
  for (const auto& [key, record] : pods.mapped()) {
    group_of_withheld_.erase(key);
    state_.SetPod(key, engine::PodPointer(record, &record->pod));
  }
}

kube::Outcome OwnerGangs::Reconcile(const std::string& group_key) {
  std::unique_lock lock(mutex_);
  const auto found = withheld_.find(group_key);
  const Pods pods = found == withheld_.end() ? Pods() : found->second;
  lock.unlock();
  if (pods.empty()) return kube::Finished(DeleteIfEmpty(group_key));
  const Status status = Gather(group_key, pods);
  if (status.ok() || absl::IsAborted(status) || absl::IsCancelled(status))
    return kube::Finished(status);
  const engine::ObjectName& owner = pods.begin()->second->pod.controller;
  const std::string message =
      fmt::format("forming the gang of {} {}: {}", owner.kind, owner.name, Message(status));
  for (const auto& [key, record] : pods) report_(engine::PodPointer(record, &record->pod), message);
  return status;
}

Status OwnerGangs::Gather(const std::string& group_key, const Pods& pods) {
  const PodRecord& first = *pods.begin()->second;
  const engine::ObjectName& controller = first.pod.controller;
  Json owner;
  if (const api::Kind* kind = AnnotatedKindOf(first)) {
    BERTH_ASSIGN(owner, client_.Find({*kind, first.pod.ns, controller.name}));
    if (api::Uid(owner) != first.owner->uid) owner = {};
  }
  BERTH_ASSIGN(const Json group, GroupOf(first, owner));
  if (group.IsNull()) {
    events_.Post([this, group_key] { Release(group_key); });
    return {};
  }
  Status made = client_.Create(api::kPodGroup, group).status();
  if (absl::IsAlreadyExists(made))
    made =
        client_.MergePatch(kube::RefOf(api::kPodGroup, group), {{"spec", group["spec"]}}).status();
  BERTH_TRY(made);

  // Pods that were bound before the owner asked for a gang count towards it too.
  Pods joining;
  for (const auto& record :
       watch_.pods().List(first.pod.ns + "/" + controller.name.substr(0, kKeptOfName))) {
    if (record->pod.controller == controller && record->pod.group.empty() &&
        !record->pod.node.empty() && record->pod.phase == engine::Pod::Phase::kActive)
      joining[record->pod.Key()] = record;
  }
  joining.insert(pods.begin(), pods.end());
  std::vector<const engine::Pod*> members;
  for (const auto& [key, record] : joining) members.push_back(&record->pod);
  const Json annotations{{api::kGroupNameKey, api::Name(group)}};
  return InParallel(members.size(), [&](size_t i) {
    const engine::Pod& pod = *members[i];
    const Json patch{{"metadata", {{"uid", pod.uid}, {"annotations", annotations}}}};
    return IgnoreNotFound(client_.MergePatch({api::kPod, pod.ns, pod.name}, patch).status());
  });
}

// A group without pods would keep its queue from closing.
Status OwnerGangs::DeleteIfEmpty(const std::string& group_key) {
  const Json group = watch_.StatusHolder(api::kPodGroup, group_key);
  if (api::Annotation(group, kOwnerGangMark).empty()) return {};
  for (const auto& record : watch_.pods().List(api::Namespace(group) + "/")) {
    if (record->pod.group == api::Name(group)) return {};
  }
  return client_.Delete(api::kPodGroup, group);
}

}  // namespace berth::scheduler::gangs
