#include "engine/fleet/decision.h"

#include "engine/pipeline.h"
#include "engine/plugins/cluster_scorers.h"
#include "engine/plugins/selection.h"
#include "engine/plugins/taints.h"

namespace berth::engine {
namespace {

Pipeline<Cluster> PipelineFor(const ClusterTable& clusters, const ClusterRequest& request) {
  Pipeline<Cluster> pipeline;
  pipeline.Add(std::make_unique<SelectionFilter<Cluster>>());
  pipeline.Add(std::make_unique<TaintFilter<Cluster>>());
  for (const Prioritizer& prioritizer : request.placement.prioritizers) {
    pipeline.Add(MakeClusterScorer(prioritizer, clusters, request.now));
  }
  return pipeline;
}

std::vector<DecisionGroup> Group(const ClusterTable& clusters, const Placement& placement,
                                 Bitset rest) {
  const size_t size = placement.group_size_is_percent
                          ? (rest.Count() * placement.group_size + 99) / 100
                          : placement.group_size;
  std::vector<GroupRule> rules = placement.groups;
  rules.emplace_back();  // Takes the leftovers.
  std::vector<DecisionGroup> groups;
  for (const GroupRule& rule : rules) {
    Bitset members = rest;
    clusters.Narrow(rule.selector, members);
    rest -= members;
    std::vector<std::string> names;
    members.ForEach([&](Slot slot) { names.push_back(clusters[slot].name); });
    std::ranges::sort(names);
    for (size_t i = 0; i < names.size(); ++i) {
      if (i % size == 0) groups.push_back({rule.name});
      groups.back().clusters.push_back(std::move(names[i]));
    }
  }
  if (groups.empty()) groups.emplace_back();
  return groups;
}

Time NextExpiry(const ClusterTable& clusters, const ClusterRequest& request,
                const Bitset& candidates) {
  Time next = Time::max();
  const auto consider = [&](Time expiry) {
    if (expiry >= request.now) next = std::min(next, expiry);
  };
  (candidates & clusters.tainted()).ForEach([&](Slot slot) {
    for (const Taint& taint : clusters[slot].taints) {
      consider(ToleratedUntil(request.placement.tolerations, taint));
    }
  });
  for (const Prioritizer& prioritizer : request.placement.prioritizers) {
    if (prioritizer.kind != Prioritizer::Kind::kAddOn) continue;
    const auto& cells = clusters.Scores(prioritizer.resource, prioritizer.score);
    candidates.ForEach([&](Slot slot) { consider(cells[slot].valid_until); });
  }
  return next;
}

}  // namespace

std::set<std::string> Decision::Selected() const {
  std::set<std::string> names;
  for (const DecisionGroup& group : groups)
    names.insert(group.clusters.begin(), group.clusters.end());
  return names;
}

Decision Decide(const ClusterTable& clusters, const std::map<std::string, Selector>& bound_sets,
                const ClusterRequest& request) {
  using Outcome = Decision::Outcome;
  const Placement& placement = request.placement;
  if (bound_sets.empty()) {
    return {Outcome::kNoBindings,
            "no ManagedClusterSetBinding in this namespace names a cluster set that exists"};
  }
  std::vector<Selector> sets;
  for (const auto& [name, selector] : bound_sets) {
    if (placement.cluster_sets.empty() || std::ranges::count(placement.cluster_sets, name) > 0) {
      sets.push_back(selector);
    }
  }
  if (sets.empty()) {
    return {Outcome::kNoIntersection, "none of spec.clusterSets is bound to this namespace"};
  }
  Bitset candidates = clusters.live();
  clusters.NarrowToAny(sets, candidates);
  if (candidates.Empty()) return {Outcome::kSetsEmpty, "the cluster sets have no clusters"};

  const Pipeline<Cluster> pipeline = PipelineFor(clusters, request);
  const auto ranking =
      pipeline.Top(clusters, request, candidates, placement.count.value_or(SIZE_MAX));
  Bitset selected;
  for (const auto& ranked : ranking) selected.Set(ranked.slot);

  Decision decision{Outcome::kSatisfied, "all the clusters wanted are selected",
                    Group(clusters, placement, selected),
                    NextExpiry(clusters, request, candidates)};
  if (ranking.empty() || ranking.size() < placement.count.value_or(0)) {
    decision.outcome = ranking.empty() ? Outcome::kNoneMatched : Outcome::kTooFew;
    decision.message = placement.count == 0U
                           ? "numberOfClusters is 0"
                           : pipeline.Explain(clusters, request, candidates).ToString("clusters");
  }
  return decision;
}

}  // namespace berth::engine
