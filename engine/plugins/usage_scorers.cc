// Scores from how much of a node is requested.
#include <cmath>

#include "engine/plugins/demand.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

// Turns the weighted shares in use into points, through `Formula`.
template <class Formula>
class UsageScorer : public Scorer<Node> {
 public:
  UsageScorer(Resources weights, bool only_requested, int64_t weight)
      : weights_(std::move(weights)), only_requested_(only_requested), weight_(weight) {}

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    std::vector<std::pair<Demand, double>> demands;
    for (const auto& [resource, weight] : weights_) {
      const Demand demand(nodes, pod, resource);
      const bool always = !only_requested_ && (resource == kCpu || resource == kMemory);
      if (weight > 0 && (demand.amount > 0 || always)) demands.emplace_back(demand, weight);
    }
    candidates.ForEach([&](Slot slot) {
      double weights = 0;
      double sum = 0;
      double squares = 0;
      for (const auto& [demand, weight] : demands) {
        if (!demand.OfferedBy(slot)) continue;
        const double used = 1 - demand.FreeShare(slot).second;
        weights += weight;
        sum += weight * used;
        squares += weight * used * used;
      }
      if (weights == 0) return;
      scores[slot] += weight_ * static_cast<int64_t>(kNodeScoreRange *
                                                     Formula()(sum / weights, squares / weights));
    });
  }

 private:
  Resources weights_;
  bool only_requested_;
  int64_t weight_;
};

struct Most {
  double operator()(double mean, double /*mean_square*/) const { return mean; }
};

struct Least {
  double operator()(double mean, double /*mean_square*/) const { return 1 - mean; }
};

struct Balanced {
  double operator()(double mean, double mean_square) const {
    return 1 - std::sqrt(std::max(mean_square - mean * mean, 0.));
  }
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakeMostRequestedScorer(Resources weights, bool only_requested,
                                                      int64_t weight) {
  return std::make_unique<UsageScorer<Most>>(std::move(weights), only_requested, weight);
}

std::unique_ptr<Scorer<Node>> MakeLeastRequestedScorer(int64_t weight) {
  return std::make_unique<UsageScorer<Least>>(Resources{{kCpu, 1}, {kMemory, 1}}, false, weight);
}

std::unique_ptr<Scorer<Node>> MakeBalancedScorer(int64_t weight) {
  return std::make_unique<UsageScorer<Balanced>>(
      Resources{{kCpu, 1}, {kMemory, 1}, {"nvidia.com/gpu", 1}}, false, weight);
}

}  // namespace berth::engine
