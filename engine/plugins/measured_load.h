#pragma once

#include "engine/node/node_table.h"
#include "engine/plugin.h"
#include "engine/store.h"

namespace berth::engine {

struct MeasuredLoadSettings {
  Compute thresholds{80, 80};  // In percent of the allocatable. Zero for none.
  Compute weights{1, 1};
  int64_t weight = 5;

  // For pods that the measurement does not show yet.
  double request_ratio = 0.7;
  double burst_ratio = 0;
  double risk_threshold = 0.6;
  double risk_factor = 1.2;
  Compute best_effort{250, int64_t{200} << 20};
};

// Refuses the nodes that are busy, and prefers the idle ones, whatever their pods request. A node
// without a current metric passes, and scores nothing.
class MeasuredLoad : public Filter<Node>, public Scorer<Node> {
 public:
  MeasuredLoad(Stores& stores, const MeasuredLoadSettings& settings)
      : metrics_(stores.Subscribe<NodeMetric>()), settings_(settings) {}

  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override;
  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override;

 private:
  std::optional<Compute> LoadOf(const NodeTable& nodes, Slot slot) const;
  int64_t Estimate(const Pod& pod, const ComputePart& part, double risk) const;
  double MeanShare(const Node& node, const Compute& load) const;

  const Store<NodeMetric>& metrics_;
  const MeasuredLoadSettings settings_;
};

}  // namespace berth::engine
