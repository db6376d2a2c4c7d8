#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

namespace berth::engine {

// What the free memory of a card is worth to the pods that share cards, with a whole card as 1.
// Where they take 47% or 81%, half a card is worth 0.5, and 40% next to nothing.
class CardWorth {
 public:
  CardWorth() = default;
  // `demand` counts the pods by the memory that they ask for, none of it above `card_size`.
  CardWorth(const std::map<int64_t, double>& demand, int64_t card_size);

  double operator()(int64_t free, int64_t card_size) const {
    if (free >= card_size) return 1;
    const double share = static_cast<double>(free) / static_cast<double>(card_size);
    return by_level_[std::min<size_t>(free / step_, by_level_.size() - 1)] +
           kUnforeseen * share * share;
  }

 private:
  // Room is worth a little even if no pod so far could use it, and the more so in one piece.
  static constexpr double kUnforeseen = 0.02;

  int64_t step_ = 1;
  std::vector<double> by_level_{0};
};

}  // namespace berth::engine
