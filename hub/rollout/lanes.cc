#include "hub/rollout/lanes.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <map>

#include "api/ocm_names.h"
#include "api/placement.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub::rollout {
namespace {

constexpr const char* kGroupName = "cluster.open-cluster-management.io/decision-group-name";
constexpr const char* kGroupIndex = "cluster.open-cluster-management.io/decision-group-index";

using Selection = std::map<std::string, Member>;

Selection ReadSelection(const Cache& decisions, const std::string& placement_key) {
  Selection selection;
  for (const ObjectPointer& page : decisions.List(api::SplitKey(placement_key).first + "/")) {
    if (PlacementKeyOf(*page) != placement_key) continue;
    const int64_t index = (*page)["metadata"]["labels"][kGroupIndex].Integer().value_or(0);
    for (const Json& chosen : (*page)["status"]["decisions"].Items()) {
      const std::string& name = chosen["clusterName"].Text();
      selection.try_emplace(
          name, Member{name, std::max<int64_t>(index, 0), api::Label(*page, kGroupName)});
    }
  }
  return selection;
}

// Pages are written one at a time and the Placement's status last, so until they agree a cluster
// may be in the wrong group. Other schedulers need not write that status at all.
bool IsSettled(const Json& placement, const Selection& selection) {
  const Json& groups = placement["status"]["decisionGroups"];
  if (groups.Empty()) {
    return selection.empty() ||
           api::Annotation(placement, api::kSchedulingDisabledAnnotation) == "true";
  }
  std::map<int64_t, int64_t> unlisted;
  for (const auto& [name, member] : selection) ++unlisted[member.group_index];
  for (const Json& group : groups.Items()) {
    unlisted[group["decisionGroupIndex"].Integer().value_or(0)] -=
        group["clusterCount"].Integer().value_or(0);
  }
  return std::ranges::all_of(unlisted, [](const auto& entry) { return entry.second == 0; });
}

Lane NewLane(const PlacementRef& ref, const ObjectPointer& placement, const Selection& selection) {
  Lane lane;
  if (!placement || api::IsDeleting(*placement)) {
    lane.fault = "there is no Placement " + ref.key;
  } else if (api::HasTrueCondition(*placement, "PlacementMisconfigured")) {
    lane.fault =
        fmt::format("Placement {} is misconfigured: {}", ref.key,
                    api::FindCondition(*placement, "PlacementMisconfigured")["message"].Text());
  }
  Result<Strategy> strategy = ParseStrategy(ref.strategy);
  if (!strategy.ok()) {
    lane.obstacle = Message(strategy.status());
    return lane;
  }
  lane.strategy = *std::move(strategy);
  if (lane.strategy.type == Strategy::Type::kAll) return lane;

  lane.obstacle = lane.fault;
  if (!lane.fault.empty()) return lane;
  lane.unsettled = !IsSettled(*placement, selection);
  if (lane.strategy.max_concurrency.amount == 0) {
    const Json& groups = (*placement)["spec"]["decisionStrategy"]["groupStrategy"];
    const Portion size = ParsePortion(groups["clustersPerDecisionGroup"]).value_or(Portion());
    lane.strategy.max_concurrency = {size.Of(selection.size())};
  }
  return lane;
}

Member Unselected(const std::string& cluster, const Presence& presence) {
  Member member{cluster, Member::kUnselected};
  const auto [index, name] = api::SplitKey(presence.group);
  if (int64_t number = 0; absl::SimpleAtoi(index, &number))
    member.last_group = GroupChoice{name, number};
  return member;
}

bool IsAccepted(const ObjectPointer& cluster) {
  return cluster && !api::IsDeleting(*cluster) &&
         api::HasTrueCondition(*cluster, "HubAcceptedManagedCluster");
}

}  // namespace

Plan Lane::MakePlan(Time now) const {
  Plan plan = rollout::MakePlan(strategy, members, now, obstacle);
  if (unsettled) plan.progressing -= std::exchange(plan.start, {}).size();
  return plan;
}

Json Lane::GroupNote(const Member& member, const Json& copy) const {
  if (unsettled || lacks_canary || !obstacle.empty()) {
    return copy["metadata"]["annotations"][kGroupAnnotation];
  }
  if (!member.IsSelected() || !IsMandatory(strategy, member)) return {};
  return fmt::format("{}/{}", member.group_index, member.group_name);
}

Division Divide(const std::vector<PlacementRef>& placements,
                const std::map<std::string, Presence>& present,
                const std::function<bool(const Json& cluster)>& welcome, const Caches& caches,
                FleetView& view) {
  Division division;
  division.lanes.resize(placements.size());
  std::set<std::string> taken;
  for (size_t index = placements.size(); index-- > 0;) {
    const std::string& key = placements[index].key;
    const ObjectPointer placement = caches.placements.Get(key);
    Selection selection = ReadSelection(caches.decisions, key);
    Lane& lane = division.lanes[index] = NewLane(placements[index], placement, selection);

    std::set<std::string> dropped;
    for (const auto& [name, so_far] : present) {
      if (so_far.placement_key == key && !selection.contains(name)) dropped.insert(name);
    }
    const std::set<std::string> gone = dropped.empty() ? dropped : view.LeftOut(key, dropped);
    for (const std::string& name : dropped) {
      if (!gone.contains(name)) selection.emplace(name, Unselected(name, present.at(name)));
    }
    for (auto& [name, member] : selection) {
      const ObjectPointer cluster = caches.clusters.Get(name);
      if (!present.contains(name) && !(IsAccepted(cluster) && welcome(*cluster))) continue;
      member.down = !IsUp(cluster);
      if (!taken.insert(name).second) continue;
      lane.lacks_canary |= !member.IsSelected() && IsMandatory(lane.strategy, member);
      lane.members.push_back(std::move(member));
    }
  }

  for (const auto& [name, so_far] : present) {
    if (!taken.contains(name)) division.in_doubt.insert(name);
  }
  if (!placements.empty()) division.left_out = division.in_doubt;
  for (const PlacementRef& placement : placements) {
    if (division.left_out.empty()) break;
    division.left_out = view.LeftOut(placement.key, std::move(division.left_out));
  }
  for (const std::string& name : division.left_out) division.in_doubt.erase(name);
  return division;
}

BoundClusters::BoundClusters(const Caches& caches, const std::string& ns) {
  for (const ObjectPointer& binding : caches.bindings.List(ns + "/")) {
    const ObjectPointer set = caches.sets.Get(api::Name(*binding));
    if (!set || (*binding)["spec"]["clusterSet"].Text() != api::Name(*set)) continue;
    sets_.push_back(api::DecodeClusterSet(*set).value_or(engine::Selector::Nothing()));
  }
}

bool BoundClusters::Contains(const ObjectPointer& cluster) const {
  if (!cluster) return false;
  const StringMap labels = (*cluster)["metadata"]["labels"].Map();
  return std::ranges::any_of(sets_,
                             [&](const engine::Selector& set) { return set.Matches(labels); });
}

bool IsUp(const ObjectPointer& cluster) {
  return cluster && api::HasTrueCondition(*cluster, api::kClusterAvailable);
}

Time DownSince(const ObjectPointer& cluster) {
  if (!cluster) return {};
  const Json& available = api::FindCondition(*cluster, api::kClusterAvailable);
  return ParseTime(available["lastTransitionTime"].Text()).value_or(Time());
}

BurstDelay::BurstDelay(Cache& clusters) {
  clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    clusters_ += (after ? 1 : 0) - (before ? 1 : 0);
  });
}

Duration NextVisit(const std::optional<Time>& revisit) {
  // A renewed score or a new binding can make a removal sure without changing any decision.
  constexpr Duration kLongest = 1min;
  return revisit ? std::min(*revisit - Now(), kLongest) : kLongest;
}

void OnPlacementChange(Caches& caches, const std::function<void(const std::string&)>& listener) {
  caches.placements.OnTouch([listener](const Json& placement) { listener(api::Key(placement)); });
  caches.decisions.OnTouch([listener](const Json& page) { listener(PlacementKeyOf(page)); });
}

void OnStandingChange(Caches& caches, const std::function<void(const std::string&)>& listener) {
  caches.clusters.OnChange([listener](const ObjectPointer& before, const ObjectPointer& after) {
    if (!before || !after || IsUp(before) != IsUp(after) ||
        IsAccepted(before) != IsAccepted(after) ||
        api::Generation(*before) != api::Generation(*after) ||
        (*before)["metadata"]["annotations"] != (*after)["metadata"]["annotations"]) {
      listener(api::Name(after ? *after : *before));
    }
  });
}

}  // namespace berth::hub::rollout
