#include <limits>
#include <set>

#include "engine/plugins/neighbours.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

class NeighbourScorer : public Scorer<Node> {
 public:
  NeighbourScorer(Stores& stores, int64_t weight)
      : namespaces_(stores.Subscribe<Namespace>()), weight_(weight) {}

  Reach reach() const override { return Reach::kWholeTable; }

  bool Applies(const NodeTable& nodes, const Pod& pod) const override {
    bool wanted = !pod.preferred_neighbours.empty();
    nodes.pods().ForEachInterestedIn(pod.labels,
                                     [&](const Pod&, const std::string&) { wanted = true; });
    return wanted;
  }

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    std::vector<int64_t> sums(nodes.SlotLimit());
    for (const auto& entry : PullByDomain(nodes, pod)) {
      const LabelColumn& column = nodes.labels()[entry.first];
      candidates.ForEach([&](Slot slot) { sums[slot] += entry.second[column[slot]]; });
    }
    int64_t least = std::numeric_limits<int64_t>::max();
    int64_t most = std::numeric_limits<int64_t>::min();
    candidates.ForEach([&](Slot slot) {
      least = std::min(least, sums[slot]);
      most = std::max(most, sums[slot]);
    });
    if (least >= most) return;
    candidates.ForEach([&](Slot slot) {
      scores[slot] += weight_ * (kNodeScoreRange * (sums[slot] - least) / (most - least));
    });
  }

 private:
  // For each topology key, the summed weights of each domain.
  std::map<std::string, std::vector<int64_t>> PullByDomain(const NodeTable& nodes,
                                                           const Pod& pod) const {
    std::map<std::string, std::vector<int64_t>> pulls;
    const auto count = [&](const AffinityTerm& term, int64_t weight, const Pod& subject,
                           const std::string& node) {
      const LabelColumn& column = nodes.labels()[term.topology_key];
      const std::optional<Slot> slot = nodes.Find(node);
      if (!slot || column[*slot] == LabelColumn::kAbsent || !Concerns(namespaces_, term, subject))
        return;
      pulls.try_emplace(term.topology_key, column.IdLimit()).first->second[column[*slot]] += weight;
    };
    for (const AffinityTerm& term : pod.preferred_neighbours) {
      nodes.pods().ForEachMatching(term.pods, [&](const Pod& other, const std::string& node) {
        count(term, term.weight, other, node);
      });
    }
    std::set<const Pod*> seen;
    nodes.pods().ForEachInterestedIn(pod.labels, [&](const Pod& other, const std::string& node) {
      if (!seen.insert(&other).second) return;
      for (const AffinityTerm& term : other.preferred_neighbours)
        count(term, term.weight, pod, node);
      for (const AffinityTerm& term : other.affinity) count(term, 1, pod, node);
    });
    return pulls;
  }

  const Store<Namespace>& namespaces_;
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeNeighbourScorer(Stores& stores, int64_t weight) {
  return std::make_unique<NeighbourScorer>(stores, weight);
}

}  // namespace berth::engine
