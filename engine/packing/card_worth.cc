// Packing a known mix of sizes into the fewest cards is the cutting-stock problem. Its dual gives
// each size a price, and free room is worth the dearest filling that it can hold. This solves a
// smoothed form: a filling has the product of its pods' weights, and the weights are adjusted until
// a filling drawn by weight has the sizes in the proportions of the demand.
#include "engine/packing/card_worth.h"

#include <cmath>
#include <numeric>

namespace berth::engine {
namespace {

constexpr int64_t kMostLevels = 256;
constexpr int kRounds = 40;
// The logarithm of the weight of all fillings of a card. The higher, the more the best ones count.
constexpr double kSharpness = 100;
// What a card loses by being opened, so that those in use are filled first.
constexpr double kOpening = 0.035;

struct Size {
  size_t levels = 0;
  double demand = 0;
  double weight = 0;
};

// The summed weights of the sequences of pods that take exactly, and at most, each number of
// levels.
struct Fillings {
  Fillings(const std::vector<Size>& sizes, size_t levels) : exactly(levels + 1), at_most(exactly) {
    exactly[0] = at_most[0] = 1;
    for (size_t level = 1; level <= levels; ++level) {
      for (const Size& size : sizes) {
        if (size.levels <= level) exactly[level] += size.weight * exactly[level - size.levels];
      }
      at_most[level] = at_most[level - 1] + exactly[level];
    }
  }

  // How many pods of this size a filling of the whole card has, on average.
  double MeanCount(const Size& size) const {
    const size_t rest = exactly.size() - 1 - size.levels;
    double around = 0;
    for (size_t before = 0; before <= rest; ++before)
      around += exactly[before] * at_most[rest - before];
    return size.weight * around / at_most.back();
  }

  std::vector<double> exactly;
  std::vector<double> at_most;
};

void Reweigh(std::vector<Size>& sizes, size_t levels, int round) {
  const Fillings fillings(sizes, levels);
  std::vector<double> counts;
  double filled = 0;
  double demanded = 0;
  for (const Size& size : sizes) {
    filled += counts.emplace_back(fillings.MeanCount(size)) * static_cast<double>(size.levels);
    demanded += size.demand * static_cast<double>(size.levels);
  }
  const double drift = std::log(fillings.at_most.back()) - kSharpness;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const double share = static_cast<double>(sizes[i].levels) / static_cast<double>(levels);
    const double lack = std::log(sizes[i].demand / demanded * filled / counts[i]);
    // A small pod's weight is raised to a high power, so its steps must be small too.
    const double longest = kSharpness * share / (2 + round);
    sizes[i].weight *= std::exp(std::clamp(lack / 2, -longest, longest) - drift * share);
  }
}

}  // namespace

CardWorth::CardWorth(const std::map<int64_t, double>& demand, int64_t card_size) : CardWorth() {
  if (demand.empty()) return;
  int64_t common = 0;
  for (const auto& [memory, pods] : demand) common = std::gcd(common, memory);
  step_ = std::max(common, (card_size - 1) / kMostLevels + 1);
  const size_t levels = card_size / step_;

  std::vector<Size> sizes;
  for (const auto& [memory, pods] : demand) {
    const size_t taken = std::max<int64_t>(memory / step_, 1);
    if (sizes.empty() || sizes.back().levels != taken) {
      const double share = static_cast<double>(taken) / static_cast<double>(levels);
      sizes.push_back({taken, 0, std::exp(kSharpness * share - 1)});
    }
    sizes.back().demand += pods;
  }
  for (int round = 0; round < kRounds; ++round) Reweigh(sizes, levels, round);

  by_level_ = Fillings(sizes, levels).at_most;
  const double scale = (1 - kOpening) / std::log(by_level_.back());
  for (double& worth : by_level_) worth = std::log(worth) * scale;
}

}  // namespace berth::engine
