#include "scheduler/jobs/job_objects.h"

#include "scheduler/in_parallel.h"
#include "scheduler/jobs/companions.h"
#include "scheduler/jobs/plugins.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::jobs {
namespace {

// So that a large Job still hears Commands while its pods come or go.
constexpr size_t kMostPodsAtOnce = 500;

}  // namespace

JobObjects::JobObjects(kube::Client& client, const ClusterWatch& watch, Echoes& echoes,
                       const std::set<std::string>& names, Monitor& monitor)
    : client_(client),
      watch_(watch),
      echoes_(echoes),
      names_(names),
      pods_created_(monitor.Counter("berth_scheduler_job_pods_created_total",
                                    "Pods that the Job controller has created")) {}

// The controller runs only where Volcano does not, so nothing else would bind such a pod.
std::string JobObjects::SchedulerOf(const api::JobTask& task) const {
  const std::string& named = task.pod_template["spec"]["schedulerName"].Text();
  return named == api::kVolcanoScheduler && !AnswersToVolcano() ? *names_.begin() : named;
}

bool JobObjects::IsOurs(const api::VolcanoJob& job) const {
  return std::ranges::any_of(
      job.tasks, [this](const api::JobTask& task) { return names_.contains(SchedulerOf(task)); });
}

std::map<std::string, Belongings> JobObjects::Find(const std::string& key) const {
  const std::string name = api::SplitKey(key).second;
  std::map<std::string, Belongings> found;
  for (PodCache::Pointer& record : watch_.pods().List(key + "-")) {
    if (record->of_job && record->pod.controller.name == name)
      found[record->of_job->job_uid].pods.push_back(std::move(record));
  }
  for (auto& record : watch_.of(api::kPodGroup).List(key + "-")) {
    const Json& owner = ControllerOf(record->status_holder);
    if (owner["name"].Text() == name) found[owner["uid"].Text()].groups.push_back(record);
  }
  return found;
}

Json JobObjects::GroupFor(const api::VolcanoJob& job, const Quorum& quorum) const {
  Json group = api::PodGroupOf(job, [this](const std::string& name) -> int64_t {
    const auto record = watch_.of(api::kPriorityClass).Get(name);
    return record ? record->As<engine::PriorityClass>().value : 0;
  });
  Json& spec = group.At("spec");
  spec.At("minMember") = quorum.pods;
  for (const auto& [task, least] : quorum.of_task) spec.At("minTaskMember").At(task) = least;
  // Another scheduler's pods would never take up what the queue had promised.
  if (!IsOurs(job)) spec.Erase("minResources");
  return group;
}

Status JobObjects::CreateGroup(const std::string& key, const Json& group) {
  return echoes_.Await(key, api::Name(group), [&] {
    return Within("PodGroup " + api::Name(group), client_.Create(api::kPodGroup, group).status());
  });
}

Status JobObjects::UpdateGroup(const std::string& key, const Json& group) {
  const Json patch =
      Json::Array({Json{{"op", "add"}, {"path", "/spec"}, {"value", group["spec"]}}});
  return echoes_.Await(key, api::Name(group), [&] {
    return client_
        .Send({"PATCH", kube::RefOf(api::kPodGroup, group).Path(), patch.Dump(),
               "application/json-patch+json"})
        .status();
  });
}

Status JobObjects::PostPod(const api::VolcanoJob& job, const Progress& progress,
                           const NewPod& wanted, bool dry_run) {
  Json pod = PodWithPlugins(job, *wanted.task, wanted.index);
  pod.At("spec").At("schedulerName") = SchedulerOf(*wanted.task);
  Json& annotations = pod.At("metadata").At("annotations");
  annotations.At(api::kJobVersionKey) = std::to_string(progress.version);
  annotations.At("volcano.sh/job-retry-count") = std::to_string(progress.retries);
  // The schema keeps a misspelt field of the template, and the server would drop it in silence.
  const std::string path =
      fmt::format("{}?fieldValidation=Strict{}", kube::Ref{api::kPod, job.ns}.Path(),
                  dry_run ? "&dryRun=All" : "");
  return Within("pod " + api::Name(pod), client_.Send({"POST", path, pod.Dump()}).status());
}

Status JobObjects::TryPods(const api::VolcanoJob& job, const Progress& progress) {
  for (const api::JobTask& task : job.tasks) {
    if (task.replicas == 0) continue;
    const Status status = PostPod(job, progress, {&task, 0}, /*dry_run=*/true);
    if (!absl::IsAlreadyExists(status)) BERTH_TRY(status);
  }
  return {};
}

Status JobObjects::CreatePods(const api::VolcanoJob& job, const Step& step) {
  // A name that another's pod has must not keep the Job's other pods from being made.
  std::vector<NewPod> batch;
  Status taken;
  for (const NewPod& wanted : step.create) {
    if (batch.size() == kMostPodsAtOnce) break;
    const std::string name = job.PodName(*wanted.task, wanted.index);
    if (watch_.pods().Get(job.ns + "/" + name)) {
      taken.Update(Error(Code::kFailedPrecondition, "pod {} exists, and is not this Job's", name));
    } else {
      batch.push_back(wanted);
    }
  }
  BERTH_TRY(InParallel(batch.size(), [&](size_t i) {
    return echoes_.Await(job.ns + "/" + job.name, job.PodName(*batch[i].task, batch[i].index), [&] {
      Status status = PostPod(job, step.progress, batch[i], /*dry_run=*/false);
      if (status.ok()) pods_created_.Increment();
      return status;
    });
  }));
  return taken;
}

Status JobObjects::Delete(const std::string& key, const Belongings& doomed, bool if_unchanged) {
  const auto remove = [&](const api::Kind& kind, const Json& object, const auto& cache,
                          const auto& record) {
    const std::string& version = object["metadata"]["resourceVersion"].Text();
    BERTH_TRY(echoes_.Await(key, api::Name(object), [&] {
      return if_unchanged ? DeleteUnchanged(client_, kube::RefOf(kind, object), version)
                          : client_.Delete(kind, object);
    }));
    // If someone else deleted it first, its last event may have come before it was awaited.
    if (cache.Get(api::Key(object)) != record) echoes_.Hear(key, api::Name(object));
    return Status();
  };
  // First, so that none of the pods is still bound.
  for (const auto& group : doomed.groups)
    BERTH_TRY(remove(api::kPodGroup, group->status_holder, watch_.of(api::kPodGroup), group));
  return InParallel(std::min(doomed.pods.size(), kMostPodsAtOnce), [&](size_t i) {
    const PodRecord& record = *doomed.pods[i];
    const Json metadata{{"namespace", record.pod.ns},
                        {"name", record.pod.name},
                        {"uid", record.pod.uid},
                        {"resourceVersion", record.resource_version}};
    return remove(api::kPod, {{"metadata", metadata}}, watch_.pods(), doomed.pods[i]);
  });
}

}  // namespace berth::scheduler::jobs
