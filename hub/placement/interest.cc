#include "hub/placement/interest.h"

namespace berth::hub {
namespace {

using Kind = engine::Prioritizer::Kind;

bool Considers(const Interest& interest, const engine::Cluster& cluster) {
  const engine::Placement& placement = interest.placement;
  const auto holds = [&](const auto& set) {
    return placement.Wants(set.first) && set.second.Matches(cluster.labels);
  };
  const auto matches = [&](const engine::Selector& predicate) {
    return predicate.Matches(cluster.labels) &&
           engine::Selector{predicate.attributes}.Matches(cluster.attributes);
  };
  return std::ranges::any_of(interest.sets, holds) &&
         (!interest.satisfied || placement.predicates.empty() ||
          std::ranges::any_of(placement.predicates, matches));
}

}  // namespace

bool Interest::Uses(Kind kind) const {
  return std::ranges::count(placement.prioritizers, kind, &engine::Prioritizer::kind) > 0;
}

bool Interest::MindsCluster(const engine::Cluster* before, const engine::Cluster* after) const {
  const bool only_size = before && after && before->labels == after->labels &&
                         before->attributes == after->attributes && before->taints == after->taints;
  if (only_size && !Uses(Kind::kAllocatableCpu) && !Uses(Kind::kAllocatableMemory)) return false;
  return (before && Considers(*this, *before)) || (after && Considers(*this, *after));
}

bool Interest::MindsScores(const engine::Cluster& cluster, const std::string& resource,
                           const engine::ScoreReport& before, const engine::ScoreReport& after,
                           Time now) const {
  // A decision is made again when a score runs out, so a timely renewal changes nothing.
  const bool renewed = before.valid_until > now + 1s && after.valid_until >= before.valid_until;
  const auto changed = [&](const engine::Prioritizer& prioritizer) {
    if (prioritizer.resource != resource) return false;
    const auto old = before.scores.find(prioritizer.score);
    const auto present = after.scores.find(prioritizer.score);
    if (old == before.scores.end()) return present != after.scores.end();
    return present == after.scores.end() || old->second != present->second || !renewed;
  };
  return std::ranges::any_of(placement.prioritizers, changed) && Considers(*this, cluster);
}

}  // namespace berth::hub
