#include "hub/placement/fleet_view.h"

#include "api/ocm_names.h"
#include "api/placement.h"
#include "api/score.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

bool SpecChanged(const ObjectPointer& before, const ObjectPointer& after) {
  return !before || !after || (*before)["spec"] != (*after)["spec"];
}

bool IsDown(const engine::Cluster& cluster) {
  return std::ranges::any_of(cluster.taints, [](const engine::Taint& taint) {
    return taint.key == api::kUnreachableTaint || taint.key == api::kUnavailableTaint;
  });
}

// Scores expire before a silent cluster is tainted, and while the hub itself is down.
bool HasExpiredScore(const engine::ClusterTable& table, engine::Slot slot,
                     const engine::Placement& placement) {
  return std::ranges::any_of(placement.prioritizers, [&](const engine::Prioritizer& prioritizer) {
    const Time valid_until =
        table.Scores(prioritizer.resource, prioritizer.score)[slot].valid_until;
    return valid_until != Time::min() && valid_until < Now();
  });
}

}  // namespace

FleetView::FleetView(Caches& caches, const PlacementOptions& /*options*/) : caches_(caches) {
  caches.clusters.OnChange(std::bind_front(&FleetView::FollowClusters, this));
  caches.scores.OnChange(std::bind_front(&FleetView::FollowScores, this));
  caches.sets.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    const std::lock_guard lock(mutex_);
    if (SpecChanged(before, after)) MarkStale("");
  });
  caches.bindings.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    const std::lock_guard lock(mutex_);
    if (SpecChanged(before, after)) MarkStale(api::Namespace(after ? *after : *before) + "/");
  });
  caches.decisions.OnTouch([this](const Json& page) {
    const std::string key = PlacementKeyOf(page);
    const std::lock_guard lock(mutex_);
    if (!decided_.contains(key)) Select(key, StoredSelection(caches_.decisions, key));
  });
}

void FleetView::FollowClusters(const ObjectPointer& before, const ObjectPointer& after) {
  std::shared_ptr<const engine::Cluster> cluster;
  if (after && !api::IsDeleting(*after)) {
    cluster = std::make_shared<const engine::Cluster>(api::DecodeCluster(*after));
  }
  const std::lock_guard lock(mutex_);
  if (table_.SetCluster(api::Name(after ? *after : *before), std::move(cluster))) MarkStale("");
}

void FleetView::FollowScores(const ObjectPointer& before, const ObjectPointer& after) {
  const Json& object = after ? *after : *before;
  std::shared_ptr<const engine::ScoreReport> report;
  if (after) report = std::make_shared<const engine::ScoreReport>(api::DecodeScoreReport(*after));
  bool mere_renewal = false;
  if (before && after) {
    const engine::ScoreReport old = api::DecodeScoreReport(*before);
    mere_renewal = old.scores == report->scores && old.valid_until > Now() + 1s &&
                   report->valid_until >= old.valid_until;
  }
  const std::lock_guard lock(mutex_);
  table_.SetReport(api::Namespace(object), api::Name(object), std::move(report));
  if (mere_renewal) return;
  for (const auto& [key, resources] : decided_) {
    if (resources.contains(api::Name(object))) on_stale_(key);
  }
}

Result<engine::Decision> FleetView::Decide(const Json& placement) {
  BERTH_ASSIGN(const engine::Placement decoded, api::DecodePlacement(placement));
  const std::string key = api::Key(placement);
  const std::lock_guard lock(mutex_);
  std::set<std::string>& resources = decided_[key];
  resources.clear();
  for (const engine::Prioritizer& prioritizer : decoded.prioritizers) {
    resources.insert(prioritizer.resource);
  }
  BERTH_ASSIGN(engine::Decision decision, Evaluate(placement, decoded));
  Select(key, decision.Selected());
  return decision;
}

void FleetView::Disown(const std::string& placement_key) {
  const std::lock_guard lock(mutex_);
  decided_.erase(placement_key);
  Select(placement_key, StoredSelection(caches_.decisions, placement_key));
}

std::set<std::string> FleetView::LeftOut(const std::string& placement_key,
                                         std::set<std::string> clusters) {
  const ObjectPointer object = caches_.placements.Get(placement_key);
  if (!object || api::IsDeleting(*object)) return {};
  const Result<engine::Placement> placement = api::DecodePlacement(*object);
  if (!placement.ok()) return {};
  for (const std::string& set : placement->cluster_sets) {
    if (!caches_.sets.Get(set) || !caches_.bindings.Get(api::Namespace(*object) + "/" + set))
      return {};
  }

  // The stored decisions may not yet show that a cluster is back, so this decides afresh.
  const std::lock_guard lock(mutex_);
  const Result<engine::Decision> decision = Evaluate(*object, *placement);
  if (!decision.ok() || decision->outcome == engine::Decision::Outcome::kNoBindings) {
    return {};
  }
  const std::set<std::string> selected = decision->Selected();
  std::erase_if(clusters, [&](const std::string& name) {
    const std::optional<engine::Slot> slot = table_.Find(name);
    return !slot || selected.contains(name) || IsDown(table_[*slot]) ||
           HasExpiredScore(table_, *slot, *placement);
  });
  return clusters;
}

Result<engine::Decision> FleetView::Evaluate(const Json& object,
                                             const engine::Placement& placement) {
  std::map<std::string, engine::Selector> sets;
  for (const ObjectPointer& binding : caches_.bindings.List(api::Namespace(object) + "/")) {
    const std::string& name = api::Name(*binding);
    const ObjectPointer set = caches_.sets.Get(name);
    // The permission to bind was checked for spec.clusterSet.
    if (!set || (*binding)["spec"]["clusterSet"].Text() != name) continue;
    Result<engine::Selector> selector = api::DecodeClusterSet(*set);
    if (selector.ok()) {
      sets[name] = *std::move(selector);
    } else if (placement.cluster_sets.empty() ||
               std::ranges::count(placement.cluster_sets, name) > 0) {
      return Within("ManagedClusterSet " + name, selector.status());
    }
  }
  const auto incumbents = selections_.find(api::Key(object));
  const std::set<std::string> none;
  return engine::Decide(
      table_, sets,
      {placement, incumbents == selections_.end() ? none : incumbents->second, Now()});
}

void FleetView::Select(const std::string& placement_key, std::set<std::string> clusters) {
  std::set<std::string>& selection = selections_[placement_key];
  if (selection != clusters) {
    for (const std::string& name : selection) table_.CountDecision(name, -1);
    for (const std::string& name : clusters) table_.CountDecision(name, 1);
    selection = std::move(clusters);
  }
  if (selection.empty()) selections_.erase(placement_key);
}

void FleetView::MarkStale(const std::string& key_prefix) {
  for (auto it = decided_.lower_bound(key_prefix);
       it != decided_.end() && it->first.starts_with(key_prefix); ++it) {
    on_stale_(it->first);
  }
}

}  // namespace berth::hub
