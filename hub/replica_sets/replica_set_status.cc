#include "hub/replica_sets/replica_set_status.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <set>
#include <span>

namespace berth::hub::replica_sets {
namespace {

Json Summary(std::span<const Progress> rollouts) {
  Json summary;
  const auto add = [&](const char* field, size_t count) {
    summary.At(field) = summary[field].Integer().value_or(0) + count;
  };
  static const Progress kNone;
  for (const Progress& progress : rollouts.empty() ? std::span(&kNone, 1) : rollouts) {
    const rollout::Plan& plan = progress.plan;
    add("desiredTotal", plan.total);
    add("total", progress.works);
    add("updated", progress.updated);
    add("applied", progress.applied);
    add("available", progress.available);
    add("progressing", plan.progressing);
    add("degraded", plan.failed.size() + plan.timed_out.size());
  }
  return summary;
}

Json PlacementSummary(const Progress& progress) {
  std::set<int64_t> groups;
  for (const rollout::Member& member : progress.lane.members) groups.insert(member.group_index);
  groups.erase(rollout::Member::kUnselected);
  return {{"name", progress.placement},
          {"availableDecisionGroups", fmt::format("{} ({} / {} clusters applied)", groups.size(),
                                                  progress.applied, progress.plan.total)},
          {"summary", Summary({&progress, 1})}};
}

api::Condition Verified(const std::vector<Progress>& rollouts) {
  for (const Progress& progress : rollouts) {
    const std::string& fault = progress.lane.fault;
    if (!fault.empty()) return {"PlacementVerified", false, "PlacementDecisionNotFound", fault};
  }
  const auto selects = [](const Progress& progress) {
    return std::ranges::any_of(progress.lane.members, &rollout::Member::IsSelected);
  };
  if (std::ranges::any_of(rollouts, selects)) return {"PlacementVerified", true, "AsExpected", ""};
  return {"PlacementVerified", false, "PlacementDecisionEmpty", "no cluster is selected"};
}

}  // namespace

Json ReplicaSetStatus(const Json& set, const std::vector<Progress>& rollouts, const Status& refusal,
                      Time now) {
  Json placements = Json::Array();
  std::vector<std::string> stories;
  bool complete = true;
  bool halted = false;
  for (const Progress& progress : rollouts) {
    placements.Push(PlacementSummary(progress));
    stories.push_back(progress.placement + ": " + progress.plan.Describe());
    complete = complete && progress.plan.Complete();
    halted = halted || progress.plan.Stuck();
  }
  const Json summary = Summary(rollouts);
  const bool empty = summary["desiredTotal"].Integer() == 0;
  const std::string story = absl::StrJoin(stories, ". ");

  api::Condition rolled_out{"PlacementRolledOut", false, halted ? "Failed" : "Progressing", story};
  api::Condition applied{"ManifestworkApplied", false, "Processing", story};
  if (!refusal.ok() || halted || summary["degraded"].Integer() > 0) {
    applied.reason = "NotAsExpected";
    if (!refusal.ok()) applied.message = Message(refusal);
  } else if (empty) {
    applied.reason = "PlacementDecisionEmpty";
  } else if (complete) {
    applied = {applied.type, true, "AsExpected", story};
    rolled_out = {rolled_out.type, true, "Complete", story};
  }
  return {{"summary", summary},
          {"placementSummary", placements},
          {"conditions", api::WithConditions(set, {Verified(rollouts), rolled_out, applied}, now)}};
}

}  // namespace berth::hub::replica_sets
