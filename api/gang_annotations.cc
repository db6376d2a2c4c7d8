#include "api/gang_annotations.h"

#include <absl/strings/ascii.h>

#include "api/object.h"
#include "engine/batch/queue.h"

namespace berth::api {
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

bool AsksForGang(const engine::Pod& pod) {
  const StringMap& annotations = pod.annotations;
  return annotations.contains(kMinMember) || annotations.contains(kTopologyMode) ||
         annotations.contains(kTopologyTier);
}

Result<Json> GroupAskedBy(const Json& owner, const engine::Pod& pod) {
  Json inherited = Json::Object();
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

  Json group = NewObject(kPodGroup, pod.ns, "");
  group.At("metadata").At("annotations") = inherited;
  // Without minResources: the pods exist already, so there is nothing to promise them.
  Json& spec = group.At("spec");
  spec = {{"minMember", min_member},
          {"queue", annotations[kQueueName].TextOr(engine::kDefaultQueue)}};
  if (!pod.priority_class.empty()) spec.At("priorityClassName") = pod.priority_class;
  if (!topology.IsNull()) spec.At("networkTopology") = topology;
  return group;
}

}  // namespace berth::api
