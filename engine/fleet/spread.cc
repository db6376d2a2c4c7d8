#include "engine/fleet/spread.h"

namespace berth::engine {

Spread::Spread(const ClusterTable& clusters, std::span<const SpreadRule> rules,
               const Bitset& eligible) {
  for (const SpreadRule& rule : rules) {
    const LabelColumn& column =
        (rule.by_claim ? clusters.attributes() : clusters.labels())[rule.key];
    std::vector<int64_t> taken(column.IdLimit(), -1);
    eligible.ForEach([&](Slot slot) { taken[column[slot]] = 0; });
    taken[LabelColumn::kAbsent] = -1;
    tallies_.push_back({rule, column, std::move(taken)});
  }
}

std::optional<size_t> Spread::Next(std::span<const Slot> ranking) const {
  std::optional<size_t> best;
  std::vector<int64_t> least_excess;
  std::vector<int64_t> excess;
  for (size_t position = 0; position < ranking.size(); ++position) {
    excess.clear();
    bool allowed = true;
    for (const Tally& tally : tallies_) {
      const int64_t taken = tally.taken[tally.column[ranking[position]]];
      excess.push_back(taken < 0
                           ? INT64_MAX
                           : std::max<int64_t>(taken + 1 - tally.least - tally.rule.max_skew, 0));
      allowed &= !tally.rule.required || excess.back() == 0;
    }
    if (std::ranges::count(excess, 0) == std::ssize(excess)) return position;
    if (!allowed || (best && least_excess <= excess)) continue;
    best = position;
    least_excess = excess;
  }
  return best;
}

void Spread::Take(Slot slot) {
  for (Tally& tally : tallies_) {
    int64_t& taken = tally.taken[tally.column[slot]];
    if (taken < 0) continue;
    ++taken;
    tally.least += std::ranges::count(tally.taken, tally.least) == 0;
  }
}

}  // namespace berth::engine
