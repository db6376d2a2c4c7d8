#include "engine/plugins/demand.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {
namespace {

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
