#include "engine/fleet/free_room.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace berth::engine {
namespace {

struct Scale {
  const char* prefix;
  int64_t FreeRoom::*amount;
  double unit;  // What scores 1.
  double top;   // How many units score 100.
};

constexpr std::array kScales{
    Scale{"cpu", &FreeRoom::cpu, 1000, 1e7}, Scale{"mem", &FreeRoom::memory, 1 << 30, 1e8},
    Scale{"gpu", &FreeRoom::gpus, 1, 1e5}, Scale{"tpu", &FreeRoom::tpus, 1, 1e5}};

ScoreReport::Score ScoreOf(int64_t amount, const Scale& scale) {
  if (amount <= 0) return {-100, 0};
  const double height = std::log(static_cast<double>(amount) / scale.unit) / std::log(scale.top);
  return {1 + static_cast<int64_t>(99 * std::clamp(height, 0., 1.)), amount};
}

}  // namespace

ScoreReport ScoreRoom(std::span<const FreeRoom> nodes) {
  ScoreReport report;
  for (const Scale& scale : kScales) {
    int64_t best = 0;
    int64_t sum = 0;
    for (const FreeRoom& node : nodes) {
      const int64_t amount = std::max<int64_t>(node.*scale.amount, 0);
      best = std::max(best, amount);
      sum = SaturatingAdd(sum, amount);
    }
    report.scores[fmt::format("{}NodeAvailable", scale.prefix)] = ScoreOf(best, scale);
    report.scores[fmt::format("{}ClusterAvailable", scale.prefix)] = ScoreOf(sum, scale);
  }
  return report;
}

FreeRoom ScoreNode(FreeRoom node) {
  for (const Scale& scale : kScales) node.*scale.amount = ScoreOf(node.*scale.amount, scale).value;
  return node;
}

}  // namespace berth::engine
