#include "api/pod.h"

#include "api/common_fields.h"
#include "api/object.h"
#include "api/pod_rules.h"
#include "engine/pod_requests.h"

namespace berth::api {
namespace {

using engine::Quantities;

bool IsSidecar(const Json& init_container) {
  return init_container["restartPolicy"].Text() == "Always";
}

Quantities ContainerRequests(const Json& container, const Json& statuses, bool resize_infeasible,
                             Status& problem) {
  Quantities requests = DecodeQuantities(container["resources"]["requests"], problem);
  requests.merge(DecodeQuantities(container["resources"]["limits"], problem));
  // While a container is resized in place, the kubelet holds the larger of the old and new sizes.
  const Json& status = statuses.Find("name", container["name"].Text());
  if (status["resources"].IsNull()) return requests;
  if (resize_infeasible) {
    requests.erase(engine::kCpu);
    requests.erase(engine::kMemory);
  }
  engine::RaiseTo(requests, DecodeQuantities(status["resources"]["requests"], problem));
  engine::RaiseTo(requests, DecodeQuantities(status["allocatedResources"], problem));
  return requests;
}

engine::Resources DecodeRequests(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  const Json& status = object["status"];
  const bool infeasible =
      FindCondition(object, "PodResizePending")["reason"].Text() == "Infeasible";
  engine::PodResourceSpec sizes{
      .pod_level = DecodeQuantities(spec["resources"]["requests"], problem),
      .overhead = DecodeQuantities(spec["overhead"], problem)};
  for (const Json& container : spec["initContainers"].Items()) {
    sizes.init_containers.push_back(
        {ContainerRequests(container, status["initContainerStatuses"], infeasible, problem),
         IsSidecar(container)});
  }
  for (const Json& container : spec["containers"].Items()) {
    sizes.containers.push_back(
        ContainerRequests(container, status["containerStatuses"], infeasible, problem));
  }
  return engine::PodRequests(sizes);
}

std::vector<engine::HostPort> DecodeHostPorts(const Json& spec) {
  std::vector<engine::HostPort> ports;
  const auto add = [&](const Json& container) {
    for (const Json& port : container["ports"].Items()) {
      const Json& number = port[spec["hostNetwork"].IsTrue() ? "containerPort" : "hostPort"];
      if (number.Integer().value_or(0) <= 0) continue;
      const std::string& address = port["hostIP"].Text();
      ports.push_back({address == "0.0.0.0" ? "" : address,
                       number.Text() + "/" + port["protocol"].TextOr("TCP")});
    }
  };
  for (const Json& container : spec["initContainers"].Items()) {
    if (IsSidecar(container)) add(container);
  }
  for (const Json& container : spec["containers"].Items()) add(container);
  return ports;
}

// What ties a pod to some nodes in a way that the engine does not model.
Status UnsupportedNeeds(const Json& spec) {
  if (!spec["resourceClaims"].Empty())
    return Invalid("Berth does not allocate spec.resourceClaims");
  for (const Json& volume : spec["volumes"].Items()) {
    if (!volume["persistentVolumeClaim"].IsNull() || !volume["ephemeral"].IsNull()) {
      return Invalid("volume {} is a PersistentVolumeClaim, and Berth does not check those",
                     volume["name"].Text());
    }
  }
  return {};
}

engine::Pod::Phase DecodePhase(const std::string& phase) {
  if (phase == "Succeeded") return engine::Pod::Phase::kSucceeded;
  return phase == "Failed" ? engine::Pod::Phase::kFailed : engine::Pod::Phase::kActive;
}

}  // namespace

engine::Pod DecodePod(const Json& object) {
  constexpr const char* kRole = "volcano.sh/task-spec";
  const Json& spec = object["spec"];
  engine::Pod pod{.ns = Namespace(object),
                  .name = Name(object),
                  .uid = Uid(object),
                  .labels = object["metadata"]["labels"].Map(),
                  .created = Created(object),
                  .scheduler = spec["schedulerName"].Text(),
                  .group = Annotation(object, "scheduling.k8s.io/group-name"),
                  .role = object["metadata"]["annotations"][kRole].TextOr(Label(object, kRole)),
                  .priority = spec["priority"].Integer().value_or(0),
                  .node = spec["nodeName"].Text(),
                  .phase = DecodePhase(object["status"]["phase"].Text()),
                  .terminating = IsDeleting(object),
                  .gated = !spec["schedulingGates"].Empty()};
  Status problem;
  pod.shape.requests = DecodeRequests(object, problem);
  pod.shape.host_ports = DecodeHostPorts(spec);
  problem.Update(DecodePodRules(spec, pod));
  problem.Update(UnsupportedNeeds(spec));
  pod.obstacle = Message(problem);
  return pod;
}

engine::PodGroup DecodePodGroup(const Json& object) {
  const Json& spec = object["spec"];
  engine::PodGroup group{
      .ns = Namespace(object),
      .name = Name(object),
      .created = Created(object),
      .min_member = std::max<int64_t>(spec["minMember"].Integer().value_or(1), 1),
      .priority_class = spec["priorityClassName"].Text()};
  for (const auto& [role, least] : spec["minTaskMember"].Members()) {
    group.role_minima[role] = least.Integer().value_or(0);
  }
  const auto unsupported = [&](const char* field) {
    group.obstacle = fmt::format("Berth does not act on spec.{} of PodGroup {}", field, group.name);
  };
  if (!spec["subGroupPolicy"].Empty()) unsupported("subGroupPolicy");
  if (!spec["networkTopology"].Empty() && spec["networkTopology"]["mode"].Text() != "soft") {
    unsupported("networkTopology");
  }
  return group;
}

}  // namespace berth::api
