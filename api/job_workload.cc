#include "api/job_workload.h"

#include "api/gang_annotations.h"
#include "api/job_manifests.h"
#include "api/object.h"
#include "api/pod_security.h"
#include "api/read_fields.h"
#include "api/volcano.h"
#include "api/volcano_job.h"
#include "api/workload.h"
#include "engine/batch/seating.h"

namespace berth::api {
namespace {

using engine::GangSpec;
using engine::Pod;

// Labels such as an index matter only to rules between pods.
bool Interchangeable(const Pod& a, const Pod& b) {
  const bool has_rules = !a.affinity.empty() || !a.anti_affinity.empty() || !a.spread.empty();
  return engine::Alike(a, b) && a.priority == b.priority && a.priority_class == b.priority_class &&
         (!has_rules || a.labels == b.labels);
}

class Derivation {
 public:
  explicit Derivation(std::string ns) : ns_(std::move(ns)) {}

  Status Add(const Json& manifest) {
    const Kind* kind = KindOfManifest(manifest);
    if (kind == &kPodGroup) return AddGroup(manifest, gangs_[Name(manifest)]);
    if (kind == &kVolcanoJob) return AddVolcanoJob(manifest);
    if (kind == &kBatchJob) return AddBatchJob(manifest);
    if (kind != &kPod) return {};
    BERTH_ASSIGN(Pod pod, Admit(manifest));
    GangSpec& gang = pod.group.empty() ? Loners(pod.queue, Name(manifest), 1) : gangs_[pod.group];
    AddPods(gang, 1, std::move(pod));
    return {};
  }

  Result<std::shared_ptr<const engine::Workload>> Take() {
    for (auto& [name, gang] : gangs_) {
      if (gang.group.name.empty()) return Invalid("the PodGroup {} is not among them", name);
      if (gang.Size() < gang.group.min_member) {
        return Invalid("{} needs {} pods to start, but has only {}", gang.group.name,
                       gang.group.min_member, gang.Size());
      }
      workload_.gangs.push_back(std::move(gang));
    }
    if (workload_.gangs.empty()) return Invalid("there is no Job or Pod among them");
    return Finish(std::move(workload_));
  }

 private:
  Result<Pod> Admit(const Json& pod) {
    if (workload_.needs_privilege.empty()) workload_.needs_privilege = BeyondBaseline(pod);
    BERTH_ASSIGN(Pod decoded, DecodeTemplate(pod, ns_));
    if (!decoded.priority_class.empty())
      workload_.needed_priority_classes.insert(decoded.priority_class);
    return decoded;
  }

  static void AddPods(GangSpec& gang, int64_t count, Pod pod) {
    if (gang.sets.empty() || !Interchangeable(gang.sets.back().pod, pod))
      gang.sets.push_back({0, std::move(pod)});
    gang.sets.back().count += count;
  }

  // Pods that the scheduler starts one by one. The hub still wants room for them all.
  GangSpec& Loners(const std::string& queue, const std::string& name, int64_t count) {
    const auto [entry, added] = gangs_.try_emplace("loners/" + queue);
    engine::PodGroup& group = entry->second.group;
    if (added) group = engine::GroupOfLoners(ns_, name, queue);
    group.min_member += count - added;
    return entry->second;
  }

  Status AddGroup(const Json& object, GangSpec& gang) const {
    BERTH_TRY(CheckReadFields(kPodGroup, object));
    Status shows_as_obstacle;
    gang.group = DecodePodGroup(object, shows_as_obstacle);
    gang.group.ns = ns_;
    gang.group.admitted = gang.group.completed = false;
    return gang.group.obstacle.empty() ? Status() : Invalid("{}", gang.group.obstacle);
  }

  Status AddVolcanoJob(Json manifest) {
    manifest.At("metadata").At("namespace") = ns_;
    manifest.At("metadata").Erase("uid");
    BERTH_ASSIGN(const VolcanoJob job, DecodeVolcanoJob(manifest));
    GangSpec& gang = gangs_["volcano/" + job.name];
    BERTH_TRY(AddGroup(PodGroupOf(job), gang));
    for (const JobTask& task : job.tasks) {
      // Even a task without replicas, since it can be scaled up.
      BERTH_ASSIGN(Pod pod, Within("task " + task.name, Admit(PodOf(job, task, 0))));
      if (task.replicas > 0) AddPods(gang, task.replicas, std::move(pod));
    }
    return {};
  }

  Status AddBatchJob(const Json& job) {
    const Json& spec = job["spec"];
    const int64_t count = std::min(
        {spec["parallelism"].IsNull() ? 1 : spec["parallelism"].Integer().value_or(0),
         spec["completions"].Integer().value_or(INT64_MAX), engine::Workload::kMostPods + 1});
    if (count < 1) return Invalid("spec.parallelism and spec.completions must be at least 1");
    BERTH_ASSIGN(Pod pod, Within("spec.template", Admit(spec["template"])));
    // The Job controller adds these, and rules between pods often name them.
    pod.labels["job-name"] = pod.labels["batch.kubernetes.io/job-name"] = Name(job);
    BERTH_ASSIGN(Json group, GroupAskedBy(job, pod));
    GangSpec* gang = nullptr;
    if (!pod.group.empty()) {
      gang = &gangs_[pod.group];
    } else if (group.IsNull()) {
      gang = &Loners(pod.queue, Name(job), count);
    } else {
      group.At("metadata").At("name") = Name(job);
      gang = &gangs_["batch/" + Name(job)];
      BERTH_TRY(AddGroup(group, *gang));
    }
    AddPods(*gang, count, std::move(pod));
    return {};
  }

  const std::string ns_;
  // By the name of their PodGroup or, with a slash, of what stands for one.
  std::map<std::string, GangSpec> gangs_;
  engine::Workload workload_;
};

}  // namespace

Result<std::shared_ptr<const engine::Workload>> DeriveWorkload(const Json& manifests,
                                                               const std::string& ns) {
  Derivation derivation(ns);
  std::set<std::pair<const Kind*, std::string>> seen;
  for (const Json& manifest : manifests.Items()) {
    Status status = CheckManifest(manifest, ns);
    if (status.ok() && !seen.emplace(KindOfManifest(manifest), Name(manifest)).second)
      status = AtLine(manifest, Invalid("is listed twice"));
    if (status.ok()) status = derivation.Add(manifest);
    BERTH_TRY(Within(manifest["kind"].TextOr("an object") + " " + Name(manifest), status));
  }
  return derivation.Take();
}

}  // namespace berth::api
