#include "scheduler/jobs/job_controller.h"

#include "scheduler/jobs/companions.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::jobs {
namespace {

constexpr int kWorkers = 8;
// A gang's pods change together.
constexpr auto kGatheringTime = 20ms;
// A visit reads all of a Job's pods, and mostly writes its status.
constexpr auto kRestPerPod = 250us;

std::string OwnerKey(const PodRecord& record) {
  return record.pod.ns + "/" + record.pod.controller.name;
}

// Empty if no Job owns it.
std::string OwnerKey(const ClusterWatch::Record& group) {
  const Json& owner = ControllerOf(group.status_holder);
  return owner.IsNull() ? "" : api::Namespace(group.status_holder) + "/" + owner["name"].Text();
}

}  // namespace

JobController::JobController(kube::Client& client, ClusterWatch& watch, Commands& commands,
                             const std::set<std::string>& names, Monitor& monitor)
    : client_(client),
      watch_(watch),
      commands_(commands),
      jobs_(client, {.kind = api::kVolcanoJob, .optional = true},
            [](const Json& job) {
              return Record{api::Key(job), api::Uid(job), job.Dump()};
            }),
      objects_(client, watch, echoes_, names, monitor) {
  Listen();
}

void JobController::Listen() {
  jobs_.OnChange([this](const Pointer& before, const Pointer& after) {
    if (running_ && before && (!after || after->uid != before->uid)) {
      const std::lock_guard lock(mutex_);
      deleted_.emplace(before->key, before);
    }
    Wake((after ? after : before)->key);
  });
  commands_.OnChange(api::kVolcanoJob, [this](const std::string& key) { Wake(key); });
  watch_.pods().OnChange([this](const PodCache::Pointer& before, const PodCache::Pointer& after) {
    if (after) WakeOwner(*after);
    if (before && before->of_job && !(after && after->of_job)) WakeOwner(*before);
  });
  watch_.of(api::kPodGroup).OnChange([this](const auto& before, const auto& after) {
    if (before && (!after || api::Uid(after->status_holder) != api::Uid(before->status_holder))) {
      const std::lock_guard lock(mutex_);
      admitted_.erase(api::Uid(before->status_holder));
    }
    WakeOwner(after ? *after : *before);
  });
  watch_.of(api::kQueue).OnChange([this](const auto& before, const auto& after) {
    if (before && after &&
        before->template As<engine::Queue>() == after->template As<engine::Queue>())
      return;
    const std::lock_guard lock(mutex_);
    for (const std::string& key : held_by_queues_) Wake(key);
  });
}

void JobController::Wake(const std::string& key) {
  if (running_) queue_.AddAfter(key, kGatheringTime);
}

void JobController::WakeOwner(const PodRecord& record) {
  if (!record.of_job) return;
  const std::string key = OwnerKey(record);
  echoes_.Hear(key, record.pod.name);
  Wake(key);
}

void JobController::WakeOwner(const ClusterWatch::Record& group) {
  const std::string key = OwnerKey(group);
  if (key.empty()) return;
  echoes_.Hear(key, api::Name(group.status_holder));
  Wake(key);
}

bool JobController::NoteAdmission(const std::string& group_key) {
  // Taken first, so that the group's deletion is heard after its UID is entered.
  const std::lock_guard lock(mutex_);
  const auto group = watch_.of(api::kPodGroup).Get(group_key);
  const std::string key = group ? OwnerKey(*group) : "";
  if (key.empty()) return false;
  if (admitted_.insert(api::Uid(group->status_holder)).second) Wake(key);
  return true;
}

void JobController::SetRunning(bool running) {
  running_ = running;
  if (!running) return workers_.reset();
  for (const Pointer& job : jobs_.List()) Wake(job->key);
  for (const std::string& key : commands_.Targets(api::kVolcanoJob)) Wake(key);
  for (const auto& pod : watch_.pods().List()) WakeOwner(*pod);
  for (const auto& group : watch_.of(api::kPodGroup).List()) WakeOwner(*group);
  workers_.emplace("Job", kWorkers, queue_, [this](const auto& key) { return Reconcile(key); });
}

kube::Outcome JobController::Reconcile(const std::string& key) {
  if (echoes_.AreAwaited(key)) return kube::Next{Echoes::kLongestWait};
  std::unique_lock lock(mutex_);
  Memory& memory = memories_[key];
  // Entered before the queue is looked at, so that no change to it is missed.
  held_by_queues_.insert(key);
  lock.unlock();
  if (const auto rest = memory.rested_at - Stopwatch::now(); rest > 0s)
    return kube::Next{std::chrono::ceil<Duration>(rest)};

  const Pointer record = jobs_.Get(key);
  const std::string uid = record ? record->uid : "";
  if (memory.uid != uid) memory = {uid};
  std::map<std::string, Belongings> belongings = objects_.Find(key);
  const Belongings own = std::move(belongings[uid]);
  belongings.erase(uid);
  const Json command = commands_.OldestFor(api::kVolcanoJob, key);
  const std::string& target = command["target"]["uid"].Text();
  const bool commanded = record && (target.empty() || target == uid);
  BERTH_TRY(ClearAfterDeleted(key, uid, std::move(belongings), commanded ? Json() : command));

  lock.lock();
  for (const auto& group : own.groups) {
    const std::string& group_uid = api::Uid(group->status_holder);
    if (admitted_.contains(group_uid)) memory.admitted_group = group_uid;
  }
  lock.unlock();
  kube::Outcome outcome = kube::Finished();
  if (record) {
    BERTH_ASSIGN(const Json object, Json::Parse(record->text, Json::Origin::kServer));
    outcome = Visit({client_, watch_, objects_}, object, own, commanded ? command : Json(), memory);
    memory.rested_at = Stopwatch::now() + kRestPerPod * own.pods.size();
  }
  lock.lock();
  if (!memory.held_by_queue) held_by_queues_.erase(key);
  if (!record || memory.at_rest) memories_.erase(key);
  return outcome;
}

// A garbage collector would get to these too, but at its own slow rate, while they hold room.
Status JobController::ClearAfterDeleted(const std::string& key, const std::string& present_uid,
                                        std::map<std::string, Belongings> remains,
                                        const Json& command) {
  std::vector<Pointer> deleted;
  {
    const std::lock_guard lock(mutex_);
    for (auto [it, end] = deleted_.equal_range(key); it != end; ++it) deleted.push_back(it->second);
  }
  for (auto& entry : remains)
    std::erase_if(entry.second.pods, [](const auto& record) { return record->pod.terminating; });
  std::erase_if(remains, [](const auto& entry) {
    return entry.second.pods.empty() && entry.second.groups.empty();
  });
  if (remains.empty() && deleted.empty() && command.IsNull()) return {};

  // The cache of Jobs may be behind the others.
  const auto [ns, name] = api::SplitKey(key);
  BERTH_ASSIGN(const Json live, client_.Find({api::kVolcanoJob, ns, name}));
  if (api::Uid(live) != present_uid) return Error(Code::kAborted, "the Job has just changed");
  if (!command.IsNull())
    BERTH_TRY(Refuse(client_, api::kVolcanoJob, Json(), command, "its Job does not exist"));
  for (const auto& [uid, belongings] : remains)
    BERTH_TRY(objects_.Delete(key, belongings, /*if_unchanged=*/true));
  for (const Pointer& record : deleted) {
    const Result<api::VolcanoJob> job =
        api::DecodeVolcanoJob(Json::Parse(record->text, Json::Origin::kServer).value_or(Json()));
    if (job.ok() && record->uid != present_uid) BERTH_TRY(RemoveCompanions(client_, *job));
    const std::lock_guard lock(mutex_);
    deleted_.erase(deleted_.lower_bound(key));
  }
  return {};
}

}  // namespace berth::scheduler::jobs
