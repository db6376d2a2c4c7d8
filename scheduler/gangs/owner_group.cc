#include "scheduler/gangs/owner_group.h"

#include <absl/strings/ascii.h>

#include "engine/batch/queue.h"
#include "scheduler/ownership.h"

namespace berth::scheduler::gangs {
namespace {

constexpr const char* kMinMember = "scheduling.volcano.sh/group-min-member";
constexpr const char* kQueueName = "scheduling.volcano.sh/queue-name";
constexpr const char* kTopologyMode = "volcano.sh/network-topology-mode";
constexpr const char* kTopologyTier = "volcano.sh/network-topology-highest-tier";

Result<int64_t> ReadNumber(const Json& annotations, const char* key, int64_t fallback) {
  if (annotations[key].IsNull()) return fallback;
  const std::optional<int64_t> number = annotations[key].Integer();
  if (number >= 0 && number <= INT32_MAX) return *number;
  return Invalid("the annotation {} is \"{}\", not a whole number", key, annotations[key].Text());
}

Result<Json> TopologyOf(const Json& annotations) {
  if (annotations[kTopologyMode].IsNull() && annotations[kTopologyTier].IsNull()) return Json();
  const std::string mode = absl::AsciiStrToLower(annotations[kTopologyMode].TextOr("hard"));
  if (mode != "hard" && mode != "soft")
    return Invalid("the annotation {} is \"{}\", not hard or soft", kTopologyMode, mode);
  Json topology{{"mode", mode}};
  BERTH_ASSIGN(const int64_t tier, ReadNumber(annotations, kTopologyTier, -1));
  if (tier >= 0) topology.At("highestTierAllowed") = tier;
  return topology;
}

}  // namespace

const api::Kind* AnnotatedKindOf(const PodRecord& record) {
  for (const api::Kind* kind :
       {&api::kBatchJob, &api::kReplicaSet, &api::kStatefulSet, &api::kDaemonSet}) {
    if (record.pod.controller.kind == kind->name && record.owner->api_version == kind->ApiVersion())
      return kind;
  }
  return nullptr;
}

bool AsksForGang(const PodRecord& record) {
  const StringMap& annotations = record.pod.annotations;
  return annotations.contains(kMinMember) || annotations.contains(kTopologyMode) ||
         annotations.contains(kTopologyTier);
}

std::string GroupKeyOf(const PodRecord& record) {
  return record.pod.ns + "/" + kGroupPrefix + record.owner->uid;
}

Result<Json> GroupOf(const PodRecord& record, const Json& owner) {
  const engine::Pod& pod = record.pod;
  Json inherited{{kOwnerGangMark, "true"}};
  for (const auto& [key, value] : owner["metadata"]["annotations"].Members()) {
    if (key.starts_with("volcano.sh/") || key.starts_with("scheduling.volcano.sh/") ||
        key.starts_with("berth.sh/"))
      inherited.At(key) = value;
  }
  Json annotations = inherited;
  for (const auto& [key, value] : pod.annotations) annotations.At(key) = value;
  BERTH_ASSIGN(const int64_t min_member, ReadNumber(annotations, kMinMember, 1));
  BERTH_ASSIGN(const Json topology, TopologyOf(annotations));
  if (min_member <= 1 && topology.IsNull() && annotations[kQueueName].Text() == pod.queue)
    return Json();

  Json group = api::NewObject(api::kPodGroup, pod.ns, api::SplitKey(GroupKeyOf(record)).second);
  group.At("metadata").At("annotations") = inherited;
  group.At("metadata")
      .At("ownerReferences")
      .Push({{"apiVersion", record.owner->api_version},
             {"kind", pod.controller.kind},
             {"name", pod.controller.name},
             {"uid", record.owner->uid},
             {"controller", true}});
  // Without minResources: the pods exist already, so there is nothing to promise them.
  Json& spec = group.At("spec");
  spec = {{"minMember", min_member},
          {"queue", annotations[kQueueName].TextOr(engine::kDefaultQueue)}};
  if (!pod.priority_class.empty()) spec.At("priorityClassName") = pod.priority_class;
  if (!topology.IsNull()) spec.At("networkTopology") = topology;
  return group;
}

}  // namespace berth::scheduler::gangs
