#include "scheduler/jobs/job_visit.h"

#include "api/volcano.h"
#include "scheduler/commands.h"
#include "scheduler/jobs/companions.h"
#include "scheduler/queues/queue_rules.h"

namespace berth::scheduler::jobs {
namespace {

bool HasSpec(const engine::PodGroup& present, const Json& group) {
  Status already_checked;
  const engine::PodGroup wanted = api::DecodePodGroup(group, already_checked);
  const auto spec = [](const engine::PodGroup& of) {
    return std::tie(of.min_member, of.role_minima, of.min_resources, of.queue, of.priority_class,
                    of.topology);
  };
  return spec(present) == spec(wanted);
}

class JobVisit {
 public:
  JobVisit(const Surroundings& around, const Json& object, const Belongings& own,
           const Json& command, Memory& memory)
      : client_(around.client),
        around_(around),
        object_(object),
        own_(own),
        command_(command),
        memory_(memory),
        key_(api::Key(object)) {
    for (const auto& group : own.groups) {
      if (api::Name(group->status_holder) == api::GroupNameOf(api::Name(object), api::Uid(object)))
        group_ = group;
    }
  }

  kube::Outcome Run() {
    if (api::IsDeleting(object_) || ResourceVersion() == memory_.replaced_version)
      return kube::Finished();
    Progress progress = Progress::Decode(object_);
    if (!command_.IsNull() && api::Uid(command_) == progress.ledger.command)
      return kube::Finished(client_.Delete(api::kCommand, command_));
    const bool never_ran =
        progress.phase == Phase::kFailed && progress.cause.reason == kInvalidSpec;
    const Result<api::VolcanoJob> job = api::DecodeVolcanoJob(object_);
    if (IsFinal(progress.phase) && !never_ran && (!job.ok() || IsCleared()))
      return Rest(progress.phase);
    if (!job.ok()) {
      BERTH_TRY(Reject(progress, Message(job.status())));
      return never_ran ? Expire() : kube::Finished();
    }
    if (never_ran) progress.phase = Phase::kPending;
    if (std::exchange(memory_.generation, api::Generation(object_)) != memory_.generation) {
      memory_.provided = false;
      memory_.retry_at = {};
    }

    const Facts facts = Gather(*job, progress);
    const Step step = Decide(*job, std::move(progress), facts);
    if (!IsJustStarting(step))
      BERTH_TRY(Write(EncodeStatus(object_, *job, step.progress, step.census, now_)));
    BERTH_TRY(Acknowledge(facts, step));
    BERTH_TRY(Remove(step));
    std::optional<Time> revisit = step.revisit;
    if (step.group && !memory_.held_by_queue) {
      if (memory_.retry_at <= now_) BERTH_TRY(NoteRefusal(Build(*job, step)));
      if (memory_.retry_at >= now_)
        revisit = std::min(revisit.value_or(Time::max()), memory_.retry_at);
    }
    return kube::Next{revisit ? std::optional(*revisit - now_) : std::nullopt};
  }

 private:
  const std::string& ResourceVersion() const {
    return object_["metadata"]["resourceVersion"].Text();
  }

  bool IsAdmitted() const {
    return group_->As<engine::PodGroup>().admitted ||
           memory_.admitted_group == api::Uid(group_->status_holder);
  }

  // A new Job's first status can wait for its pods, or for the reason why there are none.
  bool IsJustStarting(const Step& step) const {
    return object_["status"].IsNull() && own_.pods.empty() && !step.create.empty() &&
           step.progress.cause.reason.empty() && command_.IsNull();
  }

  // Whether nothing is left to stop. The counts then stay, even as finished pods are cleared away.
  bool IsCleared() const {
    const auto finished = [](const auto& record) { return record->of_job->Finished(); };
    return !group_ && object_["status"]["terminating"].Integer().value_or(0) == 0 &&
           std::ranges::all_of(own_.pods, finished);
  }

  kube::Outcome Rest(Phase phase) {
    memory_.at_rest = true;
    memory_.held_by_queue = false;
    if (!command_.IsNull()) BERTH_TRY(RefuseCommand("the Job is " + NameOf(phase)));
    return Expire();
  }

  // Deletes a Job that has ended, once its time to live is over.
  kube::Outcome Expire() {
    const auto seconds = object_["spec"]["ttlSecondsAfterFinished"].Integer();
    const auto ended = ParseTime(object_["status"]["state"]["lastTransitionTime"].Text());
    if (!seconds || !ended) return kube::Finished();
    const Time expiry = *ended + std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, INT32_MAX));
    if (now_ < expiry) return kube::Next{expiry - now_};
    return kube::Finished(
        DeleteUnchanged(client_, kube::RefOf(api::kVolcanoJob, object_), ResourceVersion()));
  }

  // A Job that has begun is left as it is, since the edit may yet be undone.
  Status Reject(const Progress& progress, const std::string& fault) {
    const bool begun = group_ || !own_.pods.empty() || progress.version > 0;
    BERTH_TRY(Write(
        WithState(object_, begun ? progress.phase : Phase::kFailed, {kInvalidSpec, fault}, now_)));
    return command_.IsNull() ? Status() : RefuseCommand(fault);
  }

  Facts Gather(const api::VolcanoJob& job, const Progress& progress) {
    Facts facts{.now = now_,
                .generation = api::Generation(object_),
                .group_exists = group_ != nullptr,
                .answers_to_volcano = around_.objects.AnswersToVolcano()};
    for (const auto& record : own_.pods) facts.pods.push_back(record->of_job.get());
    if (const auto action = api::ParseJobAction(command_["action"].Text()); action.ok()) {
      facts.command = {api::Uid(command_), *action,
                       command_["message"].TextOr("Command " + api::Name(command_))};
    }
    if (group_) {
      const Json& waiting = api::FindCondition(group_->status_holder, "Unschedulable");
      if (waiting["status"].Text() == "True" && waiting["reason"].Text() == "NotEnoughResources") {
        facts.hindrance = {"Unschedulable", waiting["message"].Text()};
        facts.group_unknown = group_->status_holder["status"]["phase"].Text() == "Unknown";
      }
    }
    if (!memory_.refusal.empty()) facts.hindrance = {"FailedCreate", memory_.refusal};
    const std::string barred =
        group_ || !WantsPods(progress.phase)
            ? ""
            : queues::WhyNoNewJobs(queues::Snapshot(around_.watch), job.queue);
    memory_.held_by_queue = !barred.empty();
    if (memory_.held_by_queue) facts.hindrance = {"QueueUnavailable", barred};
    return facts;
  }

  // Fails if the Job has changed, so that nothing is done on the strength of an old status.
  Status Write(const Json& status) {
    if (status == object_["status"]) return {};
    Json changed = object_;
    changed.At("status") = status;
    const kube::Ref ref{api::kVolcanoJob, api::Namespace(object_), api::Name(object_), "status"};
    const Result<Json> written = client_.Call({"PUT", ref.Path(), changed.Dump()});
    if (absl::IsNotFound(written.status())) return Error(Code::kAborted, "the Job has gone");
    BERTH_TRY(written.status());
    if ((*written)["metadata"]["resourceVersion"].Text() != ResourceVersion())
      memory_.replaced_version = ResourceVersion();
    return {};
  }

  Status RefuseCommand(const std::string& why) {
    return Refuse(client_, api::kVolcanoJob, object_, command_, why);
  }

  Status Acknowledge(const Facts& facts, const Step& step) {
    const bool obeyed = facts.command && !step.command_refused;
    if (step.news && !obeyed)
      Warn(client_, api::kVolcanoJob, object_, step.news->reason, step.news->message);
    if (command_.IsNull()) return {};
    const std::string& action = command_["action"].Text();
    if (obeyed || action == "SyncJob") return client_.Delete(api::kCommand, command_);
    if (!facts.command) return RefuseCommand(Message(api::ParseJobAction(action).status()));
    return RefuseCommand(
        fmt::format("{} does not apply to a Job that is {}", action, NameOf(step.progress.phase)));
  }

  Status Remove(const Step& step) {
    Belongings doomed;
    if (group_ && !step.group) doomed.groups.push_back(group_);
    const std::set<const JobPod*> unwanted(step.remove.begin(), step.remove.end());
    for (const auto& record : own_.pods) {
      if (unwanted.contains(record->of_job.get())) doomed.pods.push_back(record);
    }
    return around_.objects.Delete(key_, doomed, /*if_unchanged=*/false);
  }

  // Pods come only once the scheduler has seen, and admitted, the PodGroup that they need.
  Status Build(const api::VolcanoJob& job, const Step& step) {
    JobObjects& objects = around_.objects;
    if (!group_ && own_.pods.empty()) BERTH_TRY(objects.TryPods(job, step.progress));
    if (!group_ || !memory_.provided) BERTH_TRY(ProvideCompanions(client_, job));
    memory_.provided = true;

    const Json group = objects.GroupFor(job, *step.group);
    // An admission policy may change what is sent, and sending it again would not help.
    const std::string spec = group["spec"].Dump();
    if (!group_ ||
        (memory_.group_spec != spec && !HasSpec(group_->As<engine::PodGroup>(), group))) {
      BERTH_TRY(group_ ? objects.UpdateGroup(key_, group) : objects.CreateGroup(key_, group));
      memory_.group_spec = spec;
      return {};
    }
    return IsAdmitted() || !objects.IsOurs(job) ? objects.CreatePods(job, step) : Status();
  }

  // The next visit puts it into the status, or takes it out.
  Status NoteRefusal(const Status& status) {
    if (absl::IsAborted(status) || absl::IsAlreadyExists(status) || absl::IsCancelled(status))
      return status;
    if (status.ok() && !memory_.refusal.empty()) memory_.retry_at = now_;
    memory_.refusal = Message(status);
    memory_.refusals = status.ok() ? 0 : memory_.refusals + 1;
    if (!status.ok()) memory_.retry_at = now_ + Backoff(memory_.refusals, 100ms, 20s);
    return {};
  }

  kube::Client& client_;
  const Surroundings& around_;
  const Json& object_;
  const Belongings& own_;
  const Json& command_;
  Memory& memory_;
  const std::string key_;
  const Time now_ = Now();
  ClusterWatch::Cache::Pointer group_;
};

}  // namespace

kube::Outcome Visit(const Surroundings& around, const Json& object, const Belongings& own,
                    const Json& command, Memory& memory) {
  return JobVisit(around, object, own, command, memory).Run();
}

}  // namespace berth::scheduler::jobs
