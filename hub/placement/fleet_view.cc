#include "hub/placement/fleet_view.h"

#include "api/ocm_names.h"
#include "api/placement.h"
#include "api/score.h"
#include "api/workload.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

bool IsDown(const engine::Cluster& cluster) {
  return std::ranges::any_of(cluster.taints, [](const engine::Taint& taint) {
    return taint.key == api::kUnreachableTaint || taint.key == api::kUnavailableTaint;
  });
}

// An addon's label says so for a moment longer than the cluster's taint does.
bool SelectsByLostAddon(const engine::Placement& placement, const engine::Cluster& cluster) {
  const auto is_lost = [&](const engine::Requirement& label) {
    const auto found = cluster.labels.find(label.key);
    return label.key.starts_with("feature.open-cluster-management.io/") &&
           found != cluster.labels.end() && found->second == "unreachable";
  };
  return std::ranges::any_of(placement.predicates, [&](const engine::Selector& predicate) {
    return std::ranges::any_of(predicate.labels, is_lost);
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

FleetView::FleetView(Caches& caches) : caches_(caches) {
  caches.clusters.OnChange(std::bind_front(&FleetView::FollowClusters, this));
  caches.scores.OnChange(std::bind_front(&FleetView::FollowScores, this));
  for (Cache* cache : {&caches.sets, &caches.bindings}) {
    OnSpecChange(*cache, [this](const Json& object) {
      FollowSet(api::Name(object), api::Namespace(object));
    });
  }
  caches.decisions.OnTouch([this](const Json& page) {
    const std::string key = PlacementKeyOf(page);
    const std::lock_guard lock(mutex_);
    if (!decided_.contains(key)) Select(key, StoredSelection(caches_.decisions, key));
  });
}

template <class Predicate>
void FleetView::MarkStale(const Predicate& minds) {
  for (const auto& [key, interest] : decided_) {
    if (minds(key, interest)) listener_.on_stale(key);
  }
}

void FleetView::FollowClusters(const ObjectPointer& before, const ObjectPointer& after) {
  const auto decode = [](const ObjectPointer& object) {
    return object && !api::IsDeleting(*object)
               ? std::make_shared<const engine::Cluster>(api::DecodeCluster(*object))
               : nullptr;
  };
  const auto old = decode(before);
  const auto cluster = decode(after);
  const std::lock_guard lock(mutex_);
  if (!table_.SetCluster(api::Name(after ? *after : *before), cluster)) return;
  MarkStale([&](const std::string& /*key*/, const Interest& interest) {
    return interest.MindsCluster(old.get(), cluster.get());
  });
}

void FleetView::FollowScores(const ObjectPointer& before, const ObjectPointer& after) {
  const Json& object = after ? *after : *before;
  const engine::ScoreReport old = before ? api::DecodeScoreReport(*before) : engine::ScoreReport();
  const auto report = std::make_shared<const engine::ScoreReport>(
      after ? api::DecodeScoreReport(*after) : engine::ScoreReport());
  const Time now = Now();
  const std::lock_guard lock(mutex_);
  table_.SetReport(api::Namespace(object), api::Name(object), after ? report : nullptr);
  const std::optional<engine::Slot> slot = table_.Find(api::Namespace(object));
  if (!slot) return;
  const std::string& resource = api::Name(object);
  MarkStale([&](const std::string& /*key*/, const Interest& interest) {
    return interest.MindsScores(table_[*slot], resource, old, *report, now);
  });
}

// `ns` is that of a binding, and empty for the set itself.
void FleetView::FollowSet(const std::string& set, const std::string& ns) {
  const std::lock_guard lock(mutex_);
  MarkStale([&](const std::string& key, const Interest& interest) {
    const std::string own = api::SplitKey(key).first;
    return (ns.empty() ? caches_.bindings.Get(own + "/" + set) != nullptr : ns == own) &&
           (interest.placement.Wants(set) || !interest.satisfied);
  });
}

Result<engine::Decision> FleetView::Decide(const std::string& key,
                                           const engine::Placement& placement) {
  const std::lock_guard lock(mutex_);
  Interest& interest = decided_[key] = {placement};
  BERTH_ASSIGN(interest.sets, SetsOf(api::SplitKey(key).first, placement));
  engine::Decision decision =
      engine::Decide(table_, interest.sets, {placement, SelectionOf(key), Now()});
  interest.satisfied = decision.outcome == engine::Decision::Outcome::kSatisfied;
  Select(key, decision.Selected());
  return decision;
}

void FleetView::Record(const std::string& key, std::set<std::string> selection) {
  const std::lock_guard lock(mutex_);
  decided_[key] = {};
  Select(key, std::move(selection));
}

void FleetView::Disown(const std::string& key) {
  const std::lock_guard lock(mutex_);
  decided_.erase(key);
  Select(key, StoredSelection(caches_.decisions, key));
}

void FleetView::Rebalance() {
  const std::lock_guard lock(mutex_);
  MarkStale([](const std::string& /*key*/, const Interest& interest) {
    return interest.Uses(engine::Prioritizer::Kind::kBalance);
  });
}

Status FleetView::Read(const std::string& ns, const engine::Placement& placement,
                       const Reader& read) {
  const std::lock_guard lock(mutex_);
  BERTH_ASSIGN(const engine::BoundSets sets, SetsOf(ns, placement));
  read(table_, sets);
  return {};
}

std::set<std::string> FleetView::LeftOut(const std::string& placement_key,
                                         std::set<std::string> clusters) {
  const ObjectPointer object = caches_.placements.Get(placement_key);
  if (!object || api::IsDeleting(*object)) return {};
  const Result<engine::Placement> placement = api::DecodePlacement(*object);
  if (!placement.ok()) return {};
  const std::string& ns = api::Namespace(*object);
  for (const std::string& set : placement->cluster_sets) {
    if (!caches_.sets.Get(set) || !caches_.bindings.Get(fmt::format("{}/{}", ns, set))) return {};
  }

  const std::lock_guard lock(mutex_);
  const Result<engine::BoundSets> sets = SetsOf(ns, *placement);
  const bool has_workload = api::HasWorkload(*object);
  if (!sets.ok() || sets->empty() || (has_workload && !decided_.contains(placement_key))) return {};
  // The stored decisions may not yet show that a cluster is back, so this decides afresh.
  const std::set<std::string>& present = SelectionOf(placement_key);
  const std::set<std::string> selected =
      has_workload ? present
                   : engine::Decide(table_, *sets, {*placement, present, Now()}).Selected();
  std::erase_if(clusters, [&](const std::string& name) {
    const std::optional<engine::Slot> slot = table_.Find(name);
    return !slot || selected.contains(name) || IsDown(table_[*slot]) ||
           SelectsByLostAddon(*placement, table_[*slot]) ||
           HasExpiredScore(table_, *slot, *placement);
  });
  return clusters;
}

Result<engine::BoundSets> FleetView::SetsOf(const std::string& ns,
                                            const engine::Placement& placement) const {
  engine::BoundSets sets;
  for (const ObjectPointer& binding : caches_.bindings.List(ns + "/")) {
    const std::string& name = api::Name(*binding);
    const ObjectPointer set = caches_.sets.Get(name);
    // The permission to bind was checked for spec.clusterSet.
    if (!set || (*binding)["spec"]["clusterSet"].Text() != name) continue;
    Result<engine::Selector> selector = api::DecodeClusterSet(*set);
    if (selector.ok()) {
      sets[name] = *std::move(selector);
    } else if (placement.Wants(name)) {
      return Within("ManagedClusterSet " + name, selector.status());
    }
  }
  return sets;
}

const std::set<std::string>& FleetView::SelectionOf(const std::string& key) const {
  static const std::set<std::string> kNone;
  const auto found = selections_.find(key);
  return found == selections_.end() ? kNone : found->second;
}

void FleetView::Select(const std::string& key, std::set<std::string> clusters) {
  std::set<std::string>& selection = selections_[key];
  if (selection != clusters) {
    for (const std::string& name : selection) table_.CountDecision(name, -1);
    for (const std::string& name : clusters) table_.CountDecision(name, 1);
    selection = std::move(clusters);
    listener_.on_shift();
  }
  if (selection.empty()) selections_.erase(key);
}

}  // namespace berth::hub
