#include "engine/plugins/measured_load.h"

#include <cmath>

#include "engine/plugins/node_scorers.h"

namespace berth::engine {

void MeasuredLoad::Narrow(const NodeTable& nodes, const Pod& /*pod*/, Bitset& candidates,
                          Explanation* why) const {
  for (const ComputePart& part : kComputeParts) {
    const int64_t threshold = settings_.thresholds.*part.amount;
    if (threshold == 0) continue;
    const std::vector<int64_t>& allocatable = nodes.column(part.name).allocatable;
    const auto calm = [&](Slot slot) {
      const std::optional<Compute> load = LoadOf(nodes, slot);
      return !load ||
             __int128_t{100} * ((*load).*part.amount) <= __int128_t{threshold} * allocatable[slot];
    };
    KeepOrRefuse(candidates, why, calm, [&] {
      return Refusal{"usage", Refusal::Reason::kOther,
                     fmt::format("using over {}% of their {}", threshold, part.name)};
    });
  }
}

void MeasuredLoad::Score(const NodeTable& nodes, const Pod& /*pod*/, const Bitset& candidates,
                         std::span<int64_t> scores) const {
  candidates.ForEach([&](Slot slot) {
    if (const std::optional<Compute> load = LoadOf(nodes, slot)) {
      scores[slot] +=
          settings_.weight * std::llround(kNodeScoreRange * (1 - MeanShare(nodes[slot], *load)));
    }
  });
}

std::optional<Compute> MeasuredLoad::LoadOf(const NodeTable& nodes, Slot slot) const {
  // Load passes, so it does not make a job hopeless.
  const NodeMetric* metric = nodes.emptied() ? nullptr : metrics_.Find(nodes[slot].name);
  if (!metric) return std::nullopt;
  Compute load = metric->average;
  const double risk =
      MeanShare(nodes[slot], load) >= settings_.risk_threshold ? settings_.risk_factor : 1;
  for (const PodPointer& pod : nodes.PodsOn(slot)) {
    if (pod->running && pod->running_since + metric->interval <= metric->updated) continue;
    for (const ComputePart& part : kComputeParts)
      load.*part.amount = SaturatingAdd(load.*part.amount, Estimate(*pod, part, risk));
  }
  return load;
}

int64_t MeasuredLoad::Estimate(const Pod& pod, const ComputePart& part, double risk) const {
  constexpr double kMost = 1e18;  // Within 64 bits.
  const auto request = static_cast<double>(std::max(AmountOf(pod.shape.requests, part.name),
                                                    AmountOf(pod.shape.requests, part.batch_name)));
  const auto limit = static_cast<double>(pod.limits.*part.amount);
  const double expected = request == 0 ? static_cast<double>(settings_.best_effort.*part.amount)
                                       : request * settings_.request_ratio +
                                             std::max(limit - request, 0.) * settings_.burst_ratio;
  return std::llround(std::min({expected * risk, limit > 0 ? limit : kMost, kMost}));
}

double MeasuredLoad::MeanShare(const Node& node, const Compute& load) const {
  double sum = 0;
  double weights = 0;
  for (const ComputePart& part : kComputeParts) {
    const auto weight = static_cast<double>(settings_.weights.*part.amount);
    const int64_t whole = std::max<int64_t>(AmountOf(node.allocatable, part.name), 1);
    sum += weight * static_cast<double>(std::min(load.*part.amount, whole)) /
           static_cast<double>(whole);
    weights += weight;
  }
  return weights == 0 ? 0 : sum / weights;
}

}  // namespace berth::engine
