#include <re2/re2.h>

#include <cmath>

#include "engine/plugins/lambda_plugins.h"
#include "engine/plugins/node_scorers.h"
#include "engine/policies/domains.h"
#include "engine/policies/policies.h"

namespace berth::engine {
namespace {

// The HyperNodes, resolved to their nodes.
class Network {
 public:
  struct Part {
    std::string name;
    int64_t tier = 0;
    std::string tier_name;
    Bitset nodes;
  };

  explicit Network(Stores& stores) : store_(stores.Subscribe<HyperNode>()) {}

  // Lowest tier first.
  const std::vector<Part>& Parts(const NodeTable& nodes) {
    const std::pair current(store_.version(), nodes.layout());
    if (std::exchange(resolved_at_, current) == current) return parts_;
    parts_.clear();
    for (const auto& [name, hyper_node] : store_.all())
      parts_.push_back({name, hyper_node->tier, hyper_node->tier_name});
    std::ranges::stable_sort(parts_, {}, &Part::tier);
    for (Part& part : parts_) {
      for (const HyperNode::Member& member : store_.Find(part.name)->members)
        AddMembers(nodes, member, part);
    }
    return parts_;
  }

 private:
  void AddMembers(const NodeTable& nodes, const HyperNode::Member& member, Part& part) const {
    const RE2 pattern(member.pattern, RE2::Quiet);
    const auto named = [&](const std::string& name) {
      return member.pattern.empty() ? name == member.name : RE2::PartialMatch(name, pattern);
    };
    if (!member.is_node) {
      // Only lower tiers count, which rules out cycles.
      for (const Part& lower : parts_) {
        if (lower.tier < part.tier && named(lower.name)) part.nodes |= lower.nodes;
      }
    } else if (!member.name.empty()) {
      if (const std::optional<Slot> slot = nodes.Find(member.name)) part.nodes.Set(*slot);
    } else {
      Bitset matching = nodes.live();
      if (member.pattern.empty()) {
        nodes.Narrow(member.labels, matching);
      } else {
        matching.KeepIf([&](Slot slot) { return named(nodes[slot].name); });
      }
      part.nodes |= matching;
    }
  }

  const Store<HyperNode>& store_;
  std::pair<uint64_t, uint64_t> resolved_at_;
  std::vector<Part> parts_;
};

// The lowest tier first and, within a tier, the fullest part.
std::vector<Confinement> Alternatives(const NodeTable& nodes,
                                      const std::vector<Network::Part>& parts, const Job& job,
                                      const Resources& weights) {
  const PodGroup::Topology& wanted = *job.group->topology;
  std::optional<int64_t> highest = wanted.highest_tier;
  if (!wanted.highest_tier_name.empty()) {
    const auto named =
        std::ranges::find(parts, wanted.highest_tier_name, &Network::Part::tier_name);
    highest = named == parts.end() ? -1 : named->tier;
  }
  const bool whole_cluster =
      !wanted.hard || !highest || (!parts.empty() && *highest > parts.back().tier);
  const Bitset used = NodesOf(nodes, job);
  std::vector<std::tuple<int64_t, double, const Network::Part*>> ranked;
  for (const Network::Part& part : parts) {
    if ((whole_cluster || part.tier <= *highest) && (used - part.nodes).Empty())
      ranked.emplace_back(part.tier, -Fullness(nodes, part.nodes, weights), &part);
  }
  std::ranges::sort(ranked);  // The parts are in one vector, in name order within a tier.

  std::vector<Confinement> alternatives;
  alternatives.reserve(ranked.size() + 1);
  for (const auto& [tier, emptiness, part] : ranked)
    alternatives.push_back({part->nodes, "the HyperNode " + part->name});
  if (whole_cluster) alternatives.push_back({nodes.live(), "the cluster"});
  if (alternatives.empty())
    alternatives.push_back({{}, "any HyperNode of the tiers that its PodGroup allows"});
  return alternatives;
}

}  // namespace

JobRule KeepInHyperNodes(Stores& stores, const NetworkSettings& settings) {
  return [network = std::make_shared<Network>(stores), settings](const ClusterState& state,
                                                                 const Job& job, JobRules& rules) {
    const std::vector<Network::Part>& parts = network->Parts(state.nodes());
    const bool confined = job.group && job.group->topology;
    if (confined) rules.Confine(Alternatives(state.nodes(), parts, job, settings.resource_weights));
    if (parts.empty() || settings.weight == 0 || !(confined || settings.packs_other_jobs)) return;

    // Filling the parts that are in use keeps a job's pods close, and other parts whole.
    rules.plugins.Add(
        ScorerOf([&parts, &settings](const NodeTable& nodes, const Pod&, const Bitset& candidates,
                                     std::span<int64_t> scores) {
          std::map<int64_t, double> tier_weights;
          for (const Network::Part& part : parts)
            tier_weights[part.tier] = std::pow(settings.fading, part.tier - parts.front().tier);
          double all_tiers = 0;
          for (const auto& [tier, weight] : tier_weights) all_tiers += weight;
          for (const Network::Part& part : parts) {
            const double share = Fullness(nodes, part.nodes, settings.resource_weights) *
                                 tier_weights[part.tier] / all_tiers;
            const int64_t points = settings.weight * std::llround(kNodeScoreRange * share);
            (candidates & part.nodes).ForEach([&](Slot slot) { scores[slot] += points; });
          }
        }));
  };
}

}  // namespace berth::engine
