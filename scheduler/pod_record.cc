#include "scheduler/pod_record.h"

#include "scheduler/ownership.h"

namespace berth::scheduler {

PodRecord PodRecord::Decode(const Json& object) {
  PodRecord record{api::DecodePod(object)};
  const engine::Pod& pod = record.pod;
  if (!pod.controller.kind.empty()) {
    const Json& owner = ControllerOf(object);
    if (IsVolcanoJob(owner)) {
      record.of_job = std::make_unique<const jobs::JobPod>(jobs::JobPod::Decode(object));
    } else if (pod.node.empty() && pod.group.empty()) {
      record.owner =
          std::make_unique<const Owner>(Owner{owner["apiVersion"].Text(), owner["uid"].Text()});
    }
  }
  if (pod.node.empty() || record.of_job)
    record.resource_version = object["metadata"]["resourceVersion"].Text();
  const Json& condition = api::FindCondition(object, "PodScheduled");
  const std::string& nominated_node = object["status"]["nominatedNodeName"].Text();
  if (pod.node.empty() && !(condition.IsNull() && nominated_node.empty()))
    record.report = std::make_unique<const Report>(Report{condition, nominated_node});
  const std::string& app = api::Label(object, "app");
  if ((app == "volcano-scheduler" || app == "volcano-controller") &&
      pod.phase == engine::Pod::Phase::kActive) {
    record.volcano_account = std::make_unique<const std::string>(
        pod.ns + "/" + object["spec"]["serviceAccountName"].TextOr("default"));
  }
  return record;
}

}  // namespace berth::scheduler
