#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

// One resource, seen by one pod.
struct Demand {
  Demand(const NodeTable& nodes, const Pod& pod, std::string_view resource)
      : column(&nodes.column(resource)), amount(AmountOf(pod.shape.requests, resource)) {}

  // The share of a node's resource that is free, before and after the pod.
  std::pair<double, double> FreeShare(Slot slot) const {
    if (column->allocatable[slot] == 0) return {0, 0};
    const double scale = 1 / static_cast<double>(column->allocatable[slot]);
    const int64_t free = column->free[slot];
    return {static_cast<double>(free) * scale,
            static_cast<double>(std::max<int64_t>(free - amount, 0)) * scale};
  }

  const NodeTable::Column* column;
  int64_t amount;
};

class PackingScorer : public Scorer<Node> {
 public:
  PackingScorer(std::vector<std::string> accelerators, int64_t weight)
      : accelerators_(std::move(accelerators)), weight_(weight) {}

  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override {
    const Demand cpu(nodes, pod, kCpu);
    const Demand memory(nodes, pod, kMemory);
    std::vector<Demand> accelerators;
    for (const std::string& name : accelerators_) {
      if (nodes.column(name).offering > 0) accelerators.emplace_back(nodes, pod, name);
    }
    candidates.ForEach([&](Slot slot) {
      const auto [cpu_before, cpu_after] = cpu.FreeShare(slot);
      const auto [memory_before, memory_after] = memory.FreeShare(slot);
      double idle_before = 0;
      double idle_after = 0;
      for (const Demand& accelerator : accelerators) {
        const auto [before, after] = accelerator.FreeShare(slot);
        idle_before = std::max(idle_before, before);
        idle_after = std::max(idle_after, after);
      }
      // Accelerators are stranded as far as more of them is free than of what feeds them.
      const double stranded_before =
          std::max(idle_before - std::min(cpu_before, memory_before), 0.);
      const double stranded_after = std::max(idle_after - std::min(cpu_after, memory_after), 0.);
      const double stranding = std::max(stranded_after - stranded_before, 0.);
      const double waste = 0.35 * idle_after + 0.6 * stranding + 0.025 * (cpu_after + memory_after);
      scores[slot] += weight_ * static_cast<int64_t>(kNodeScoreRange * (1 - waste));
    });
  }

 private:
  std::vector<std::string> accelerators_;
  int64_t weight_;
};

}  // namespace

std::unique_ptr<Scorer<Node>> MakePackingScorer(std::vector<std::string> accelerators,
                                                int64_t weight) {
  return std::make_unique<PackingScorer>(std::move(accelerators), weight);
}

}  // namespace berth::engine
