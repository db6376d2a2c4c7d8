#include "api/volcano_job.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <set>

#include "api/common_fields.h"
#include "api/object.h"
#include "api/pod.h"
#include "base/crypto.h"
#include "base/spelling.h"
#include "engine/batch/queue.h"

namespace berth::api {
namespace {

constexpr size_t kMostTasks = 100;
constexpr size_t kLongestName = 63;

Result<int64_t> ReadCount(const Json& parent, const char* field, int64_t fallback,
                          int64_t least = 0) {
  if (parent[field].IsNull()) return fallback;
  const std::optional<int64_t> count = parent[field].Integer();
  if (count >= least && count <= INT32_MAX) return *count;
  return Invalid("{}: expected a whole number from {} up", field, least);
}

void NoteUnheeded(const Json& object, const std::string& place, const std::set<std::string>& heeded,
                  VolcanoJob& job) {
  for (const auto& [key, value] : object.Members()) {
    if (!heeded.contains(key) && !(key == "topologyPolicy" && value.Text() == "none"))
      job.unheeded.push_back(fmt::format("{}.{}", place, key));
  }
}

Result<Json> DecodeTopology(Json topology) {
  if (topology.IsNull()) return topology;
  const std::string mode = topology["mode"].TextOr("hard");
  if (mode != "hard" && mode != "soft")
    return Unknown("networkTopology.mode", mode, {"hard", "soft"});
  if (!topology["highestTierAllowed"].IsNull() && !topology["highestTierName"].Empty())
    return Invalid("networkTopology: give highestTierAllowed or highestTierName, not both");
  topology.At("mode") = mode;
  return topology;
}

Status DecodePartitions(const Json& policy, JobTask& task) {
  if (policy.IsNull()) return {};
  BERTH_ASSIGN(task.partition_size, ReadCount(policy, "partitionSize", 0, 1));
  BERTH_ASSIGN(const int64_t total, ReadCount(policy, "totalPartitions", 0, 1));
  BERTH_ASSIGN(const int64_t least, ReadCount(policy, "minPartitions", 0));
  if (total * task.partition_size != task.replicas)
    return Invalid("totalPartitions times partitionSize must equal replicas");
  if (least > 0) task.min_available = least * task.partition_size;
  BERTH_ASSIGN(task.partition_topology, DecodeTopology(policy["networkTopology"]));
  return {};
}

Result<Json> DecodeTemplate(Json pod_template, const Json& job_spec) {
  if (pod_template["spec"]["containers"].Items().empty())
    return Invalid("spec.containers is missing");
  Json& spec = pod_template.At("spec");
  if (spec["schedulerName"].Empty())
    spec.At("schedulerName") = job_spec["schedulerName"].TextOr(kVolcanoScheduler);
  if (spec["priorityClassName"].Empty() && !job_spec["priorityClassName"].Empty())
    spec.At("priorityClassName") = job_spec["priorityClassName"];
  if (spec["hostNetwork"].IsTrue() && spec["dnsPolicy"].Empty())
    spec.At("dnsPolicy") = "ClusterFirstWithHostNet";
  const std::string obstacle = DecodePod(pod_template).obstacle;
  if (!obstacle.empty()) return Invalid("{}", obstacle);
  return pod_template;
}

Result<JobTask> DecodeTask(const Json& item, size_t position, const Json& job_spec) {
  JobTask task;
  task.name = item["name"].TextOr(fmt::format("default{}", position));
  task.depends_on = item["dependsOn"]["name"].Strings();
  if (!IsDnsLabel(task.name)) return Invalid("name: use a-z, 0-9 and inner hyphens");
  BERTH_ASSIGN(task.replicas, ReadCount(item, "replicas", 0));
  task.min_available = task.replicas;
  BERTH_TRY(Within("partitionPolicy", DecodePartitions(item["partitionPolicy"], task)));
  BERTH_ASSIGN(task.min_available, ReadCount(item, "minAvailable", task.min_available));
  if (task.min_available > task.replicas)
    return Invalid("minAvailable {} exceeds replicas {}", task.min_available, task.replicas);
  BERTH_ASSIGN(task.max_restarts, ReadCount(item, "maxRetry", task.max_restarts, -1));
  BERTH_ASSIGN(task.policies, DecodeJobPolicies(item["policies"]));
  BERTH_ASSIGN(task.pod_template, Within("template", DecodeTemplate(item["template"], job_spec)));
  const Json on_nothing{{"name", Json::Array()}};
  if (!item["dependsOn"].Empty() && task.depends_on.empty() && item["dependsOn"] != on_nothing)
    return Invalid("dependsOn.name: expected a list of tasks");
  const std::string iteration = item["dependsOn"]["iteration"].TextOr("all");
  if (iteration != "all" && iteration != "any")
    return Unknown("dependsOn.iteration", iteration, {"all", "any"});
  task.needs_every_dependency = iteration == "all";
  return task;
}

Status DecodeTasks(const Json& spec, VolcanoJob& job) {
  if (spec["tasks"].Items().empty() || spec["tasks"].Items().size() > kMostTasks)
    return Invalid("tasks: a Job has from 1 to {} tasks", kMostTasks);
  for (const Json& item : spec["tasks"].Items()) {
    const std::string place = fmt::format("tasks[{}]", job.tasks.size());
    BERTH_ASSIGN(JobTask task, Within(place, DecodeTask(item, job.tasks.size(), spec)));
    if (job.FindTask(task.name)) return Invalid("{}: two tasks are named {}", place, task.name);
    const std::string last_pod = job.PodName(task, std::max<int64_t>(task.replicas - 1, 0));
    if (last_pod.size() > kLongestName)
      return Invalid("{}: the pod name {} exceeds {} characters", place, last_pod, kLongestName);
    NoteUnheeded(item, "spec." + place,
                 {"name", "replicas", "minAvailable", "template", "policies", "maxRetry",
                  "dependsOn", "partitionPolicy"},
                 job);
    if (!task.partition_topology.IsNull())
      job.unheeded.push_back("spec." + place + ".partitionPolicy.networkTopology");
    job.tasks.push_back(std::move(task));
  }
  if (job.Replicas() > kMostPodsOfJob)
    return Invalid("tasks: a Job has at most {} pods", kMostPodsOfJob);
  return {};
}

Status CheckDependencies(const VolcanoJob& job) {
  std::set<std::string> ordered;
  const auto is_ordered = [&](const std::string& name) { return ordered.contains(name); };
  for (bool grew = true; std::exchange(grew, false);) {
    for (const JobTask& task : job.tasks) {
      if (std::ranges::all_of(task.depends_on, is_ordered))
        grew |= ordered.insert(task.name).second;
    }
  }
  for (const JobTask& task : job.tasks) {
    for (const std::string& name : task.depends_on) {
      if (!job.FindTask(name))
        return Invalid("tasks: {} depends on {}, which is not a task", task.name, name);
    }
  }
  for (const JobTask& task : job.tasks) {
    if (!is_ordered(task.name))
      return Invalid("tasks: the dependencies of {} lead to a cycle", task.name);
  }
  return {};
}

Status DecodeVolumes(const Json& object, VolcanoJob& job) {
  std::set<std::string> paths;
  for (const Json& item : object["spec"]["volumes"].Items()) {
    const std::string place = fmt::format("volumes[{}]", paths.size());
    const std::string& path = item["mountPath"].Text();
    if (path.empty() || !paths.insert(path).second)
      return Invalid("{}: each volume needs a mountPath of its own", place);
    std::string claim = item["volumeClaimName"].Text();
    // Volcano's controller writes the name of a claim that it made beside that claim's spec.
    const bool made = !object["status"]["controlledResources"]["volume-pvc-" + claim].IsNull();
    if (claim.empty() == item["volumeClaim"].IsNull() && !made)
      return Invalid("{}: give either volumeClaimName or volumeClaim", place);
    if (claim.empty()) {
      claim = fmt::format("{}-pvc-{}", job.name, Sha256Hex(job.uid + path).substr(0, 12));
      job.claims.push_back({claim, item["volumeClaim"]});
    }
    const std::string volume = "job-volume-" + Sha256Hex(claim).substr(0, 12);
    for (JobTask& task : job.tasks) {
      Json& spec = task.pod_template.At("spec");
      if (spec["volumes"].Find("name", volume).IsNull()) {
        spec.At("volumes").Push(
            {{"name", volume}, {"persistentVolumeClaim", {{"claimName", claim}}}});
      }
      for (Json& container : spec.At("containers").Items())
        container.At("volumeMounts").Push({{"name", volume}, {"mountPath", path}});
    }
  }
  return {};
}

Status CheckPlugins(const VolcanoJob& job) {
  const JobPlugins& plugins = job.plugins;
  if (plugins.svc && !(IsDnsLabel(job.name) && absl::ascii_isalpha(job.name.front()))) {
    return Invalid(
        "plugins: svc makes a Service of the Job's name, which must start with a letter and have "
        "no dot");
  }
  if (plugins.mpi && !job.FindTask(plugins.mpi->master))
    return Invalid("plugins.mpi: there is no master task {}", plugins.mpi->master);
  return {};
}

Status DecodeSpec(const Json& object, VolcanoJob& job) {
  const Json& spec = object["spec"];
  NoteUnheeded(
      spec, "spec",
      {"schedulerName", "queue", "minAvailable", "minSuccess", "maxRetry", "priorityClassName",
       "ttlSecondsAfterFinished", "networkTopology", "policies", "plugins", "volumes", "tasks"},
      job);
  BERTH_TRY(DecodeTasks(spec, job));
  BERTH_TRY(CheckDependencies(job));
  BERTH_TRY(DecodeVolumes(object, job));
  for (const JobTask& task : job.tasks) job.min_available += task.min_available;
  BERTH_ASSIGN(job.min_available, ReadCount(spec, "minAvailable", job.min_available));
  if (job.min_available > job.Replicas())
    return Invalid("minAvailable {} exceeds the {} replicas", job.min_available, job.Replicas());
  BERTH_ASSIGN(const int64_t min_success, ReadCount(spec, "minSuccess", 0, 1));
  if (min_success > 0) job.min_success = min_success;
  BERTH_ASSIGN(job.max_retry, ReadCount(spec, "maxRetry", job.max_retry));
  BERTH_ASSIGN(const int64_t seconds, ReadCount(spec, "ttlSecondsAfterFinished", -1));
  if (seconds >= 0) job.time_to_live = std::chrono::seconds(seconds);
  BERTH_ASSIGN(job.network_topology, DecodeTopology(spec["networkTopology"]));
  BERTH_ASSIGN(job.policies, DecodeJobPolicies(spec["policies"]));
  BERTH_ASSIGN(job.plugins, DecodeJobPlugins(spec["plugins"]));
  if (job.plugins.pytorch && !job.FindTask(job.plugins.pytorch->master)) {
    job.unheeded.push_back(
        fmt::format("spec.plugins.pytorch (no task is named {})", job.plugins.pytorch->master));
    job.plugins.pytorch.reset();
  }
  return CheckPlugins(job);
}

}  // namespace

const JobTask* VolcanoJob::FindTask(std::string_view task_name) const {
  const auto found = std::ranges::find(tasks, task_name, &JobTask::name);
  return found == tasks.end() ? nullptr : &*found;
}

int64_t VolcanoJob::Replicas() const {
  int64_t sum = 0;
  for (const JobTask& task : tasks) sum += task.replicas;
  return sum;
}

std::string VolcanoJob::PodName(const JobTask& task, int64_t index) const {
  return fmt::format("{}-{}-{}", name, task.name, index);
}

Result<VolcanoJob> DecodeVolcanoJob(const Json& object) {
  VolcanoJob job{.ns = Namespace(object),
                 .name = Name(object),
                 .uid = Uid(object),
                 .labels = object["metadata"]["labels"].Map(),
                 .annotations = DecodeAnnotations(object),
                 .queue = object["spec"]["queue"].TextOr(engine::kDefaultQueue),
                 .priority_class = object["spec"]["priorityClassName"].Text()};
  BERTH_TRY(Within("spec", DecodeSpec(object, job)));
  return job;
}

}  // namespace berth::api
