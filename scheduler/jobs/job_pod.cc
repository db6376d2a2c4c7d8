#include "scheduler/jobs/job_pod.h"

#include <algorithm>

#include "api/object.h"
#include "api/volcano_job.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::jobs {
namespace {

JobPod::Phase DecodePhase(const std::string& phase) {
  if (phase == "Running") return JobPod::Phase::kRunning;
  if (phase == "Succeeded") return JobPod::Phase::kSucceeded;
  if (phase == "Failed") return JobPod::Phase::kFailed;
  return phase == "Unknown" ? JobPod::Phase::kUnknown : JobPod::Phase::kPending;
}

}  // namespace

JobPod JobPod::Decode(const Json& object) {
  const Json& spec = object["spec"];
  const Json& status = object["status"];
  const Json& owner = ControllerOf(object);
  JobPod pod{.job_uid = owner["uid"].Text(),
             .version = Json(api::Annotation(object, api::kJobVersionKey)).Integer().value_or(0),
             .created = api::Created(object),
             .phase = DecodePhase(status["phase"].Text()),
             .bound = !spec["nodeName"].Empty(),
             .names_volcano = spec["schedulerName"].Text() == api::kVolcanoScheduler,
             .terminating = api::IsDeleting(object)};

  // JOB-TASK-INDEX. Unlike its labels, a pod's name cannot be edited.
  const std::string& name = api::Name(object);
  const std::string prefix = owner["name"].Text() + "-";
  const size_t hyphen = name.rfind('-');
  if (name.starts_with(prefix) && hyphen > prefix.size()) {
    pod.task = name.substr(prefix.size(), hyphen - prefix.size());
    pod.index = Json(name.substr(hyphen + 1)).Integer().value_or(-1);
  }

  pod.ready = pod.phase == Phase::kRunning &&
              api::FindCondition(object, "Ready")["status"].Text() != "False";
  for (const Json& container : status["containerStatuses"].Items()) {
    pod.ready &= container["ready"].IsTrue();
    if (!spec["containers"].Empty() && container["name"] == spec["containers"].Items()[0]["name"])
      pod.exit_code = container["state"]["terminated"]["exitCode"].Integer();
  }
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& container : status[list].Items())
      pod.restarts = std::max(pod.restarts, container["restartCount"].Integer().value_or(0));
  }
  return pod;
}

}  // namespace berth::scheduler::jobs
