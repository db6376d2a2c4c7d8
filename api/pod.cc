#include "api/pod.h"

#include "api/common_fields.h"
#include "api/node_metric.h"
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

// One container without a limit leaves the pod without one.
engine::Compute DecodeLimits(const Json& spec) {
  Status known_already;
  std::vector<engine::Compute> each;
  for (const Json& container : spec["initContainers"].Items()) {
    if (IsSidecar(container))
      each.push_back(DecodeCompute(container["resources"]["limits"], known_already));
  }
  for (const Json& container : spec["containers"].Items())
    each.push_back(DecodeCompute(container["resources"]["limits"], known_already));
  engine::Compute limits = DecodeCompute(spec["resources"]["limits"], known_already);
  for (const engine::ComputePart& part : engine::kComputeParts) {
    int64_t& limit = limits.*part.amount;
    if (limit > 0 || std::ranges::count(each, 0, part.amount) > 0) continue;
    for (const engine::Compute& one : each) limit = engine::SaturatingAdd(limit, one.*part.amount);
  }
  return limits;
}

// Not status.startTime, which comes before the images are pulled.
Time RunningSince(const Json& object) {
  for (const Json& container : object["status"]["containerStatuses"].Items()) {
    const Json& started = container["state"]["running"]["startedAt"];
    if (const std::optional<Time> time = ParseTime(started.Text())) return *time;
  }
  return Created(object);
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

// Images, and what devices need to know of each container.
void DecodeContainers(const Json& spec, engine::Pod& pod) {
  Status known_already;
  bool any_devices = false;
  std::vector<engine::Resources> devices;
  for (const char* list : {"initContainers", "containers"}) {
    for (const Json& container : spec[list].Items()) {
      pod.images.push_back(HashImage(container["image"].Text()));
      engine::Resources& extended = devices.emplace_back(
          engine::Count(ContainerRequests(container, {}, false, known_already)));
      std::erase_if(extended,
                    [](const auto& entry) { return entry.first.find('/') == std::string::npos; });
      any_devices |= !extended.empty();
    }
  }
  if (any_devices) pod.shape.container_devices = std::move(devices);
}

void DecodeClaims(const Json& object, engine::Pod& pod) {
  for (const Json& volume : object["spec"]["volumes"].Items()) {
    std::string claim = volume["persistentVolumeClaim"]["claimName"].Text();
    if (!volume["ephemeral"].IsNull())
      claim = pod.ephemeral_claims.emplace_back(pod.name + "-" + volume["name"].Text());
    if (!claim.empty() && std::ranges::count(pod.volume_claims, claim) == 0)
      pod.volume_claims.push_back(std::move(claim));
  }
  for (const Json& claim : object["spec"]["resourceClaims"].Items()) {
    const Json& made = object["status"]["resourceClaimStatuses"].Find("name", claim["name"].Text());
    // A status without a name says that no claim was needed.
    if (!made.IsNull() && made["resourceClaimName"].IsNull()) continue;
    pod.resource_claims.push_back(
        claim["resourceClaimName"].TextOr(made["resourceClaimName"].Text()));
  }
}

engine::Pod::Phase DecodePhase(const std::string& phase) {
  if (phase == "Succeeded") return engine::Pod::Phase::kSucceeded;
  return phase == "Failed" ? engine::Pod::Phase::kFailed : engine::Pod::Phase::kActive;
}

}  // namespace

engine::Pod DecodePod(const Json& object) {
  constexpr const char* kRole = "volcano.sh/task-spec";
  const Json& spec = object["spec"];
  const Json& controller = object["metadata"]["ownerReferences"].Find("controller", "true");
  engine::Pod pod{
      .ns = Namespace(object),
      .name = Name(object),
      .uid = Uid(object),
      .labels = object["metadata"]["labels"].Map(),
      .annotations = DecodeAnnotations(object),
      .created = Created(object),
      .controller = {controller["kind"].Text(), controller["name"].Text()},
      .scheduler = spec["schedulerName"].Text(),
      .group = Annotation(object, "scheduling.k8s.io/group-name"),
      .role = object["metadata"]["annotations"][kRole].TextOr(Label(object, kRole)),
      .queue = Annotation(object, "scheduling.volcano.sh/queue-name"),
      .priority = ReadPriority(spec["priority"]),
      .priority_class = spec["priorityClassName"].Text(),
      .never_preempts = spec["preemptionPolicy"].Text() == "Never",
      .node = spec["nodeName"].Text(),
      .phase = DecodePhase(object["status"]["phase"].Text()),
      .running = object["status"]["phase"].Text() == "Running",
      .running_since = RunningSince(object),
      .permanent = controller["kind"].Text() == "DaemonSet" || controller["kind"].Text() == "Node",
      .terminating = IsDeleting(object),
      .gone_by = ParseTime(object["metadata"]["deletionTimestamp"].Text()).value_or(Time()),
      .gated = !spec["schedulingGates"].Empty()};
  DecodeContainers(spec, pod);
  DecodeClaims(object, pod);
  Status problem;
  pod.shape.requests = DecodeRequests(object, problem);
  pod.limits = DecodeLimits(spec);
  pod.shape.host_ports = DecodeHostPorts(spec);
  problem.Update(DecodePodRules(spec, pod));

  pod.obstacle = Message(problem);
  return pod;
}

}  // namespace berth::api
