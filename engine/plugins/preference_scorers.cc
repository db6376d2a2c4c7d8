#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

class NodePreferenceScorer : public Scorer<Node> {
 public:
  explicit NodePreferenceScorer(int64_t weight) : weight_(weight) {}

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    int64_t total = 0;
    for (const NodePreference& preference : pod.shape.preferences) total += preference.weight;
    for (const NodePreference& preference : pod.shape.preferences) {
      Bitset matching = candidates;
      nodes.Narrow(preference.selector, matching);
      const int64_t points = weight_ * kNodeScoreRange * preference.weight / total;
      matching.ForEach([&](Slot slot) { scores[slot] += points; });
    }
  }

 private:
  int64_t weight_;
};

class SoftTaintScorer : public Scorer<Node> {
 public:
  explicit SoftTaintScorer(int64_t weight) : weight_(weight) {}

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    const int64_t full = weight_ * kNodeScoreRange;
    const Bitset& tainted = nodes.tainted();
    candidates.ForEach([&](Slot slot) {
      if (!tainted.Has(slot)) {
        scores[slot] += full;
        return;
      }
      const int64_t unwelcome = std::ranges::count_if(
          nodes[slot].taints, [&](const Taint& taint) { return !pod.Tolerates(taint); });
      scores[slot] += full / (1 + unwelcome);
    });
  }

 private:
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeNodePreferenceScorer(int64_t weight) {
  return std::make_unique<NodePreferenceScorer>(weight);
}

std::unique_ptr<Scorer<Node>> MakeSoftTaintScorer(int64_t weight) {
  return std::make_unique<SoftTaintScorer>(weight);
}

}  // namespace berth::engine
