#include "hub/addons/addon_rollout.h"

#include <algorithm>

namespace berth::hub::addons {
namespace {

using rollout::Stage;

// Stored times drop their fraction of a second, which must not shorten a wait.
Time ChangedAt(const Json& condition) {
  return ParseTime(condition["lastTransitionTime"].Text()).value_or(Time()) + 1s;
}

Configs DesiredConfigs(const Json& installation) {
  return ReadReferences(installation["status"]["configReferences"], "desiredConfig");
}

}  // namespace

AddonRollout::AddonRollout(const Json& addon, const Installations& installations,
                           const Assignments::ByCluster& earlier, ConfigReader reader, Time now)
    : addon_(addon),
      installations_(installations),
      earlier_(earlier),
      reader_(std::move(reader)),
      now_(now),
      defaults_(DefaultConfigs(addon)) {}

void AddonRollout::AddLane(const Json& placement, rollout::Lane lane) {
  const Configs configs = Override(defaults_, placement["configs"]);
  for (rollout::Member& member : lane.members) {
    SetStage(member, Assign(member.cluster, configs), lane.strategy.min_success_time);
  }
  const rollout::Plan plan = lane.MakePlan(now_);
  const std::set<std::string> starting(plan.start.begin(), plan.start.end());
  for (const rollout::Member& member : lane.members) {
    if (member.stage != Stage::kWaiting || starting.contains(member.cluster)) continue;
    Hold(member.cluster,
         "waiting for its turn in the rollout of Placement " + PlacementKey(placement));
  }
  if (plan.revisit) revisit_ = std::min(revisit_.value_or(*plan.revisit), *plan.revisit);
  Report(placement, configs, lane, plan);
}

void AddonRollout::AddByHand(const std::string& cluster) { Assign(cluster, defaults_); }

void AddonRollout::AddInDoubt(const std::string& cluster) {
  Assign(cluster, defaults_).faulty = false;
  Hold(cluster, "no Placement selects this cluster now, so it keeps what it has");
}

Json AddonRollout::AddonStatus() {
  Configs defaults = defaults_;
  reader_.LookUp(defaults).IgnoreError();  // Each cluster that needs them says what is wrong.
  const bool v1beta1 = !addon_["spec"]["defaultConfigs"].IsNull();
  return {{v1beta1 ? "defaultConfigReferences" : "defaultconfigReferences",
           WriteReferences(defaults, {}, {}, false)},
          {"installProgressions", progressions_}};
}

const Json& AddonRollout::InstallationOf(const std::string& cluster) const {
  static const Json kNone;
  const auto found = installations_.find(cluster);
  return found == installations_.end() || api::IsDeleting(*found->second) ? kNone : *found->second;
}

Assignment& AddonRollout::Assign(const std::string& cluster, const Configs& inherited) {
  const Json& own = InstallationOf(cluster)["spec"]["configs"];
  Assignment& assignment =
      assignments_[cluster] = {api::Uid(addon_), own, Override(inherited, own)};
  if (const Status found = reader_.LookUp(assignment.configs); !found.ok()) {
    assignment.configs.clear();
    assignment.held_because = Message(found);
    assignment.faulty = true;
  }
  return assignment;
}

// The configs that it has can be rendered again, to mend its work, unless they have been edited.
void AddonRollout::Hold(const std::string& cluster, std::string reason) {
  Assignment& assignment = assignments_[cluster];
  assignment.held_because = std::move(reason);
  const Configs delivered = DesiredConfigs(InstallationOf(cluster));
  assignment.configs = delivered;
  if (delivered.empty()) return;
  if (!reader_.LookUp(assignment.configs).ok() || assignment.configs != delivered) {
    assignment.configs.clear();
  }
}

void AddonRollout::SetStage(rollout::Member& member, const Assignment& wanted,
                            Duration min_success_time) const {
  const Json& installation = InstallationOf(member.cluster);
  member.since = now_;
  if (wanted.faulty) {
    member.stage = Stage::kFailed;
    return;
  }
  if (DesiredConfigs(installation) != wanted.configs) {
    // Its turn may have come a moment ago, and not show yet.
    const auto earlier = earlier_.find(member.cluster);
    const bool started = earlier != earlier_.end() && earlier->second.configs == wanted.configs;
    member.stage = started ? Stage::kProgressing : Stage::kWaiting;
    return;
  }
  const Json& progress = api::FindCondition(installation, "Progressing");
  const Json& available = api::FindCondition(installation, "Available");
  member.since = ChangedAt(progress);
  if (progress["reason"].Text() != "Completed") {
    member.stage = progress["reason"].Text() == "Failed" ? Stage::kFailed : Stage::kProgressing;
  } else if (available["status"].Text() == "False") {
    member.stage = Stage::kFailed;
  } else if (available["status"].Text() == "True") {
    member.stage = Stage::kSucceeded;
    member.since = std::max(member.since, ChangedAt(available));
  } else {
    // A cluster that fell silent before its time was up has proved nothing.
    const bool proven = ChangedAt(available) >= member.since + min_success_time;
    member.stage = proven ? Stage::kSucceeded : Stage::kProgressing;
  }
}

void AddonRollout::Report(const Json& placement, Configs configs, const rollout::Lane& lane,
                          const rollout::Plan& plan) {
  Json before;
  for (const Json& progression : addon_["status"]["installProgressions"].Items()) {
    if (PlacementKey(progression) == PlacementKey(placement)) before = progression;
  }
  const Status found = reader_.LookUp(configs);
  const bool done = plan.Complete() && plan.total > 0;
  api::Condition condition{"Progressing", true, "Progressing", plan.Describe()};
  if (done || plan.Stuck())
    condition = {"Progressing", false, done ? "Completed" : "Failed", plan.Describe()};
  if (!found.ok() && !done) condition.message += "; " + Message(found);
  if (!lane.fault.empty() && lane.fault != plan.obstacle) condition.message += "; " + lane.fault;

  const Json holder{{"metadata", {{"generation", api::Generation(addon_)}}}, {"status", before}};
  progressions_.Push(
      {{"namespace", placement["namespace"]},
       {"name", placement["name"]},
       {"configReferences", WriteReferences(configs, before["configReferences"],
                                            {"lastAppliedConfig", "lastKnownGoodConfig"}, done)},
       {"conditions", api::WithConditions(holder, {condition}, now_)}});
}

}  // namespace berth::hub::addons
