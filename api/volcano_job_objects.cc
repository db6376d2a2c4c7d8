// The objects that a Job stands for.
#include <algorithm>

#include "api/object.h"
#include "api/pod.h"
#include "api/volcano_job.h"

namespace berth::api {
namespace {

// What the first minAvailable pods ask for: the tasks' minima, and then their other pods.
Json MinResources(const VolcanoJob& job,
                  const std::function<int64_t(const std::string&)>& priority_of) {
  std::vector<const JobTask*> tasks;
  tasks.reserve(job.tasks.size());
  for (const JobTask& task : job.tasks) tasks.push_back(&task);
  std::ranges::stable_sort(tasks, std::greater(), [&](const JobTask* task) {
    return priority_of ? priority_of(task->pod_template["spec"]["priorityClassName"].Text()) : 0;
  });
  engine::Resources sum;
  int64_t wanted = job.min_available;
  for (const bool minima : {true, false}) {
    for (const JobTask* task : tasks) {
      const int64_t count =
          std::min(wanted, minima ? task->min_available : task->replicas - task->min_available);
      if (count == 0) continue;
      wanted -= count;
      const engine::Pod pod = DecodePod(task->pod_template);
      for (const auto& [resource, amount] : pod.shape.requests) {
        sum[resource] = engine::SaturatingAdd(
            sum[resource], amount > INT64_MAX / count ? INT64_MAX : amount * count);
      }
    }
  }
  Json resources = Json::Object();
  for (const auto& [resource, amount] : sum)
    resources.At(resource) = engine::FormatAmount(resource, amount);
  return resources;
}

}  // namespace

Json NewObjectOf(const VolcanoJob& job, const Kind& kind, const std::string& name) {
  Json object = NewObject(kind, job.ns, name);
  if (!job.uid.empty()) {
    object.At("metadata").At("ownerReferences") =
        OwnedBy(kVolcanoJob, {{"metadata", {{"name", job.name}, {"uid", job.uid}}}});
  }
  return object;
}

std::string GroupNameOf(const std::string& job_name, const std::string& job_uid) {
  return job_uid.empty() ? job_name : job_name + "-" + job_uid;
}

Json PodGroupOf(const VolcanoJob& job,
                const std::function<int64_t(const std::string&)>& priority_of) {
  Json group = NewObjectOf(job, kPodGroup, GroupNameOf(job.name, job.uid));
  if (!job.labels.empty()) group.At("metadata").At("labels") = job.labels;
  if (!job.annotations.empty()) group.At("metadata").At("annotations") = job.annotations;
  Json& spec = group.At("spec");
  spec = {{"minMember", job.min_available},
          {"queue", job.queue},
          {"minResources", MinResources(job, priority_of)}};
  if (!job.priority_class.empty()) spec.At("priorityClassName") = job.priority_class;
  if (!job.network_topology.IsNull()) spec.At("networkTopology") = job.network_topology;
  for (const JobTask& task : job.tasks) {
    spec.At("minTaskMember").At(task.name) = task.min_available;
    // So that the scheduler refuses the gang, rather than place it across a limit.
    if (task.partition_topology["mode"].Text() != "hard") continue;
    spec.At("subGroupPolicy")
        .Push({{"name", task.name},
               {"subGroupSize", task.partition_size},
               {"labelSelector", {{"matchLabels", {{kTaskNameKey, task.name}}}}},
               {"matchLabelKeys", Json::Array({"volcano.sh/partition-id"})},
               {"networkTopology", task.partition_topology}});
  }
  return group;
}

Json PodOf(const VolcanoJob& job, const JobTask& task, int64_t index) {
  constexpr const char* kQueueKey = "volcano.sh/queue-name";
  constexpr const char* kPreemptable = "volcano.sh/preemptable";
  const Json& metadata = task.pod_template["metadata"];
  StringMap labels = metadata["labels"].Map();
  StringMap annotations = metadata["annotations"].Map();
  for (StringMap* marks : {&labels, &annotations}) {
    (*marks)[kJobNameKey] = job.name;
    (*marks)[kTaskNameKey] = task.name;
    (*marks)[kTaskIndexKey] = std::to_string(index);
    if (marks == &annotations || IsLabelValue(job.queue)) (*marks)[kQueueKey] = job.queue;
    const StringMap& of_job = marks == &labels ? job.labels : job.annotations;
    if (of_job.contains(kPreemptable)) marks->emplace(kPreemptable, of_job.at(kPreemptable));
  }
  labels[kJobNamespaceKey] = job.ns;
  if (task.partition_size > 0)
    labels["volcano.sh/partition-id"] = std::to_string(index / task.partition_size);
  annotations[kGroupNameKey] = GroupNameOf(job.name, job.uid);
  annotations["volcano.sh/template-uid"] = job.name + "-" + task.name;

  Json pod = NewObjectOf(job, kPod, job.PodName(task, index));
  pod.At("metadata").At("labels") = labels;
  pod.At("metadata").At("annotations") = annotations;
  if (!metadata["finalizers"].Empty()) pod.At("metadata").At("finalizers") = metadata["finalizers"];
  pod.At("spec") = task.pod_template["spec"];
  return pod;
}

}  // namespace berth::api
