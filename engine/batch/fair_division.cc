#include "engine/batch/fair_division.h"

#include <algorithm>

namespace berth::engine {

std::vector<int64_t> DivideFairly(int64_t total, const std::vector<FairClaim>& claims) {
  // Searches for the highest amount per unit of weight that the total covers. It is kept in
  // fractions of a unit, since whole ones would waste up to the sum of the weights.
  constexpr int kFractionBits = 32;
  const auto share_at = [](__int128_t level, const FairClaim& claim) {
    const __int128_t by_weight =
        std::min<__int128_t>(level * claim.weight >> kFractionBits, claim.demand);
    return std::max(static_cast<int64_t>(by_weight), claim.floor);
  };
  __int128_t low = 0;
  __int128_t high = __int128_t{total} << kFractionBits;
  // The first try is the top, which is the answer unless the resource is scarce.
  for (__int128_t level = high; low < high; level = high - (high - low) / 2) {
    __int128_t sum = 0;
    for (const FairClaim& claim : claims) sum += share_at(level, claim);
    if (sum <= total) {
      low = level;
    } else {
      high = level - 1;
    }
  }
  std::vector<int64_t> shares;
  shares.reserve(claims.size());
  for (const FairClaim& claim : claims) shares.push_back(share_at(low, claim));
  return shares;
}

}  // namespace berth::engine
