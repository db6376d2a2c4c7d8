#include "api/volcano.h"

#include <absl/strings/str_split.h>

#include <array>

#include "api/common_fields.h"
#include "api/object.h"

namespace berth::api {
namespace {

using Phase = engine::GroupStatus::Phase;

// In the order of Phase: its name, and the field of a Queue's status that counts it.
constexpr std::array<std::array<const char*, 2>, 5> kPhases{{{"Pending", "pending"},
                                                             {"Inqueue", "inqueue"},
                                                             {"Running", "running"},
                                                             {"Unknown", "unknown"},
                                                             {"Completed", "completed"}}};

engine::Queue::NodeGroups DecodeNodeGroups(const Json& affinity) {
  return {affinity["requiredDuringSchedulingIgnoredDuringExecution"].Strings(),
          affinity["preferredDuringSchedulingIgnoredDuringExecution"].Strings()};
}

int64_t WeightIn(const Json& value) {
  return std::clamp<int64_t>(value.Integer().value_or(1), 1, 65535);
}

std::vector<std::pair<std::string, int64_t>> DecodeHierarchy(const Json& object) {
  const std::vector<std::string> names =
      absl::StrSplit(Annotation(object, "volcano.sh/hierarchy"), '/', absl::SkipEmpty());
  std::vector<std::string> weights =
      absl::StrSplit(Annotation(object, "volcano.sh/hierarchy-weights"), '/');
  weights.resize(names.size());
  std::vector<std::pair<std::string, int64_t>> path;
  for (size_t level = 0; level < names.size(); ++level)
    path.emplace_back(names[level], WeightIn(weights[level]));
  return path;
}

}  // namespace

engine::PodGroup DecodePodGroup(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  const std::string& phase = object["status"]["phase"].Text();
  engine::PodGroup group{
      .ns = Namespace(object),
      .name = Name(object),
      .created = Created(object),
      .annotations = DecodeAnnotations(object),
      .min_member = std::max<int64_t>(spec["minMember"].Integer().value_or(1), 1),
      .min_resources = engine::Count(DecodeQuantities(spec["minResources"], problem)),
      .queue = spec["queue"].TextOr(engine::kDefaultQueue),
      .priority_class = spec["priorityClassName"].Text(),
      .admitted = !phase.empty() && phase != "Pending",
      .completed = phase == "Completed"};
  for (const auto& [role, least] : spec["minTaskMember"].Members())
    group.role_minima[role] = least.Integer().value_or(0);
  // Volcano's Job controller counts these as well, for ResourceQuotas.
  std::erase_if(group.min_resources, [](const auto& entry) {
    return entry.first.starts_with("requests.") || entry.first.starts_with("limits.") ||
           entry.first.starts_with("count/");
  });
  if (const Json& topology = spec["networkTopology"]; !topology.Empty()) {
    group.topology = {topology["mode"].Text() != "soft", topology["highestTierAllowed"].Integer(),
                      topology["highestTierName"].Text()};
  }
  if (!problem.ok())
    group.obstacle =
        fmt::format("PodGroup {}: spec.minResources: {}", group.name, Message(problem));
  if (!spec["subGroupPolicy"].Empty())
    group.obstacle = "Berth does not act on spec.subGroupPolicy of PodGroup " + group.name;
  return group;
}

engine::Queue DecodeQueue(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  engine::Queue queue{
      .weight = WeightIn(spec["weight"]),
      .priority = ReadPriority(spec["priority"]).value_or(0),
      .reclaimable = spec["reclaimable"].IsNull() || spec["reclaimable"].IsTrue(),
      .closed = object["status"]["state"].TextOr("Open") != "Open",
      .parent = spec["parent"].Text(),
      .capability = engine::CountLimits(DecodeQuantities(spec["capability"], problem)),
      .deserved = engine::CountLimits(DecodeQuantities(spec["deserved"], problem)),
      .guarantee = engine::Count(DecodeQuantities(spec["guarantee"]["resource"], problem)),
      .affinity = DecodeNodeGroups(spec["affinity"]["nodeGroupAffinity"]),
      .anti_affinity = DecodeNodeGroups(spec["affinity"]["nodeGroupAntiAffinity"]),
      .hierarchy = DecodeHierarchy(object)};
  if (!problem.ok()) queue.obstacle = fmt::format("queue {}: {}", Name(object), Message(problem));
  return queue;
}

engine::HyperNode DecodeHyperNode(const Json& object, Status& problem) {
  const Json& spec = object["spec"];
  engine::HyperNode hyper_node{
      std::clamp<int64_t>(spec["tier"].Integer().value_or(0), 0, INT32_MAX),
      spec["tierName"].Text()};
  for (const Json& item : spec["members"].Items()) {
    const Json& selector = item["selector"];
    engine::HyperNode::Member& member = hyper_node.members.emplace_back();
    member.is_node = item["type"].Text() != "HyperNode";
    member.name = selector["exactMatch"]["name"].Text();
    member.pattern = selector["regexMatch"]["pattern"].Text();
    member.labels = SelectorOrNothing(selector["labelMatch"], problem);
  }
  return hyper_node;
}

Json EncodeGroupStatus(const Json& object, const engine::GroupStatus& status, Time now) {
  std::vector<Condition> conditions;
  if (status.wait) {
    const bool incomplete = status.wait->cause == engine::Wait::Cause::kGangIncomplete;
    conditions.push_back({"Unschedulable", true,
                          incomplete ? "NotEnoughTasks" : "NotEnoughResources",
                          status.wait->message});
  } else if (!FindCondition(object, "Unschedulable").IsNull()) {
    conditions.push_back({"Unschedulable", false, "NothingWaits", ""});
  }
  const bool scheduled = status.phase == Phase::kRunning || status.phase == Phase::kCompleted;
  if (scheduled || !FindCondition(object, "Scheduled").IsNull()) {
    conditions.push_back(
        {"Scheduled", scheduled, scheduled ? "MinimumPlaced" : "BelowMinimum", ""});
  }
  // Without the metadata, since Volcano's conditions have no observedGeneration.
  return {{"phase", kPhases[static_cast<size_t>(status.phase)][0]},
          {"running", status.running},
          {"succeeded", status.succeeded},
          {"failed", status.failed},
          {"conditions", WithConditions({{"status", object["status"]}}, conditions, now)}};
}

Json EncodeQueueStatus(const Json& object, const engine::QueueStatus& status) {
  Json encoded{{"state", object["status"]["state"].TextOr("Open")}, {"allocated", Json::Object()}};
  for (const auto& [phase, field] : kPhases) encoded.At(field) = 0;
  for (const auto& [phase, count] : status.groups)
    encoded.At(kPhases[static_cast<size_t>(phase)][1]) = count;
  // A merge patch keeps what it does not name.
  for (const auto& [resource, amount] : object["status"]["allocated"].Members())
    encoded.At("allocated").At(resource) = "0";
  for (const auto& [resource, amount] : status.allocated.ToResources()) {
    encoded.At("allocated").At(resource) = engine::FormatAmount(resource, amount);
  }
  return encoded;
}

}  // namespace berth::api
