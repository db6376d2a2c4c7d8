#include "engine/fleet/decision.h"

#include "engine/fleet/fit.h"
#include "engine/fleet/spread.h"
#include "engine/pipeline.h"
#include "engine/plugins/cluster_scorers.h"
#include "engine/plugins/selection.h"
#include "engine/plugins/taints.h"

namespace berth::engine {
namespace {

using Outcome = Decision::Outcome;
using Ranking = std::vector<Pipeline<Cluster>::Ranked>;

// The plugins of one request.
struct Plugins {
  Plugins(const ClusterTable& clusters, const ClusterRequest& request) {
    eligibility.Add(std::make_unique<SelectionFilter<Cluster>>());
    eligibility.Add(std::make_unique<TaintFilter<Cluster>>());
    for (const Prioritizer& prioritizer : request.placement.prioritizers)
      scorers.emplace_back(prioritizer.Name(),
                           MakeClusterScorer(prioritizer, clusters, request.now));
    if (request.fit) {
      const std::shared_ptr<Fit> borrowed(std::shared_ptr<Fit>(), request.fit);
      ranking.Add(std::shared_ptr<const Filter<Cluster>>(borrowed));
      if (scorers.empty()) scorers.emplace_back(Fit::kName, borrowed);
    }
    for (const auto& [name, scorer] : scorers) ranking.Add(scorer);
  }

  Pipeline<Cluster> eligibility;
  Pipeline<Cluster> ranking;
  std::vector<std::pair<std::string, std::shared_ptr<const Scorer<Cluster>>>> scorers;
};

ClusterScores Select(const ClusterTable& clusters, const ClusterRequest& request,
                     const Plugins& plugins, const Bitset& eligible) {
  const Placement& placement = request.placement;
  const size_t count = placement.count.value_or(SIZE_MAX);
  const bool may_skip = request.fit || !placement.spread.empty();
  std::vector<int64_t> scores(clusters.SlotLimit());
  std::vector<Slot> order;
  for (const auto& ranked :
       plugins.ranking.Top(clusters, request, eligible, may_skip ? SIZE_MAX : count)) {
    scores[ranked.slot] = ranked.score;
    order.push_back(ranked.slot);
  }

  ClusterScores selected;
  Spread spread(clusters, placement.spread, eligible);
  const auto take = [&](Slot slot) {
    if (selected.size() < count && selected.emplace(clusters[slot].name, scores[slot]).second)
      spread.Take(slot);
  };
  if (request.fit) {
    for (const std::string& name : request.fit->kept()) {
      if (const std::optional<Slot> slot = clusters.Find(name)) take(*slot);
    }
    // A workload leaves a cluster only if it must.
    std::stable_partition(order.begin(), order.end(), [&](Slot slot) {
      return request.incumbents.contains(clusters[slot].name);
    });
  }
  for (std::span<Slot> rest = order; selected.size() < count; rest = rest.subspan(1)) {
    const std::optional<size_t> next = spread.Next(rest);
    if (!next) break;
    const auto chosen = rest.begin() + static_cast<ptrdiff_t>(*next);
    std::rotate(rest.begin(), chosen, chosen + 1);
    if (!request.fit || request.fit->Confirm(rest.front())) take(rest.front());
  }
  return selected;
}

std::vector<DecisionGroup> GroupByRule(const ClusterTable& clusters, const Placement& placement,
                                       const ClusterScores& selected) {
  Bitset rest;
  for (const auto& [name, score] : selected) rest.Set(*clusters.Find(name));
  std::vector<GroupRule> rules = placement.groups;
  rules.emplace_back();  // Takes the leftovers.
  std::vector<DecisionGroup> groups;
  for (const GroupRule& rule : rules) {
    Bitset members = rest;
    clusters.Narrow(rule.selector, members);
    rest -= members;
    DecisionGroup& group = groups.emplace_back(DecisionGroup{rule.name});
    members.ForEach([&](Slot slot) { group.clusters.push_back(clusters[slot].name); });
  }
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

// Why the sets offer no cluster.
std::pair<Outcome, std::string> WhyNoMembers(const BoundSets& sets, const Placement& placement) {
  if (sets.empty()) {
    return {Outcome::kNoBindings,
            "no ManagedClusterSetBinding in this namespace names a cluster set that exists"};
  }
  if (std::ranges::none_of(sets, [&](const auto& set) { return placement.Wants(set.first); }))
    return {Outcome::kNoIntersection, "none of spec.clusterSets is bound to this namespace"};
  return {Outcome::kSetsEmpty, "the cluster sets have no clusters"};
}

}  // namespace

std::set<std::string> Decision::Selected() const {
  std::set<std::string> names;
  for (const auto& [name, score] : scores) names.insert(names.end(), name);
  return names;
}

std::vector<DecisionGroup> Decision::Groups(const Placement& placement) const {
  const size_t size = placement.group_size_is_percent
                          ? (scores.size() * placement.group_size + 99) / 100
                          : placement.group_size;
  std::vector<DecisionGroup> groups;
  for (DecisionGroup whole : by_rule) {
    std::ranges::sort(whole.clusters);
    if (placement.sorted_by_score) {
      std::ranges::stable_sort(whole.clusters, std::greater(),
                               [this](const std::string& name) { return scores.at(name); });
    }
    for (size_t i = 0; i < whole.clusters.size(); ++i) {
      if (i % size == 0) groups.push_back({whole.name});
      groups.back().clusters.push_back(std::move(whole.clusters[i]));
    }
  }
  if (groups.empty()) groups.emplace_back();
  return groups;
}

Bitset MembersOf(const ClusterTable& clusters, const BoundSets& sets, const Placement& placement) {
  std::vector<Selector> wanted;
  for (const auto& [name, selector] : sets) {
    if (placement.Wants(name)) wanted.push_back(selector);
  }
  Bitset members = clusters.live();
  clusters.NarrowToAny(wanted, members);
  return members;
}

Decision Decide(const ClusterTable& clusters, const BoundSets& sets,
                const ClusterRequest& request) {
  const Placement& placement = request.placement;
  const Plugins plugins(clusters, request);
  const Bitset members = MembersOf(clusters, sets, placement);
  Bitset eligible = members;
  plugins.eligibility.NarrowAll(clusters, request, eligible, nullptr);

  Decision decision{Outcome::kSatisfied, "all the clusters wanted are selected",
                    Select(clusters, request, plugins, eligible)};
  decision.by_rule = GroupByRule(clusters, placement, decision.scores);
  decision.valid_until = NextExpiry(clusters, request, members);
  const size_t selected = decision.scores.size();
  if (selected > 0 && selected >= placement.count.value_or(0)) return decision;

  if (members.Empty()) {
    std::tie(decision.outcome, decision.message) = WhyNoMembers(sets, placement);
    return decision;
  }
  const Explanation why = plugins.eligibility.Explain(clusters, request, members, plugins.ranking);
  decision.outcome = selected == 0 ? Outcome::kNoneMatched : Outcome::kTooFew;
  decision.message = placement.count == 0U ? "numberOfClusters is 0" : why.ToString("clusters");
  if (why.fitting > selected && placement.count != 0U)
    decision.message += fmt::format("; spreadPolicy allows only {}", selected);
  return decision;
}

std::vector<Assessment> Assess(const ClusterTable& clusters, const BoundSets& sets,
                               const ClusterRequest& request, const Decision& decision) {
  const Plugins plugins(clusters, request);
  const Bitset members = MembersOf(clusters, sets, request.placement);
  const Explanation why = plugins.eligibility.Explain(clusters, request, members, plugins.ranking);
  Bitset passing = members;
  for (const Refusal& refusal : why.refusals) passing -= refusal.candidates;

  std::vector<Assessment> all(clusters.SlotLimit());
  for (const auto& named : plugins.scorers) {
    std::vector<int64_t> points(clusters.SlotLimit());
    named.second->Score(clusters, request, passing, points);
    passing.ForEach([&](Slot slot) { all[slot].by_plugin[named.first] += points[slot]; });
  }
  for (const Refusal& refusal : why.refusals) {
    const std::string cause = Explanation{.refusals = {refusal}}.Causes().front().second;
    refusal.candidates.ForEach([&](Slot slot) { all[slot].refusal = cause; });
  }

  Ranking order = plugins.ranking.Top(clusters, request, passing, SIZE_MAX);
  const auto first_refused = std::ssize(order);
  (members - passing).ForEach([&](Slot slot) { order.push_back({slot}); });
  std::ranges::sort(order.begin() + first_refused, order.end(), {},
                    [&](const auto& ranked) { return clusters.NameRanks()[ranked.slot]; });
  std::vector<Assessment> assessments;
  for (const auto& [slot, score] : order) {
    Assessment& assessment = assessments.emplace_back(std::move(all[slot]));
    assessment.cluster = clusters[slot].name;
    assessment.selected = decision.scores.contains(assessment.cluster);
    assessment.score = score;
  }
  return assessments;
}

}  // namespace berth::engine
