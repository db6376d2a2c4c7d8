#include "engine/packing/outlook.h"

namespace berth::engine {
namespace {

// The share that pods of 2, 4 and 8 cards each get besides their own, so that whole nodes are kept
// before the first of them comes.
constexpr double kUnforeseenLargePods = 0.02;

// The tables reach this many times the mean amount for a card.
constexpr double kWidestRatio = 4;

}  // namespace

struct Outlook::Taker {
  const Mix::Sample* sample;
  double cards;
  double share;  // Of all the pods' cards.
};

Outlook::Outlook(std::span<const Mix::Sample> samples, int64_t card_size) {
  std::vector<Taker> pods;
  std::map<int64_t, double> by_memory;
  double all_cards = 0;
  for (const Mix::Sample& sample : samples) {
    const auto [count, memory] = sample.request;
    const bool whole = sample.request.IsWhole();
    if (count > kMostCards || (!whole && (memory <= 0 || memory > card_size))) continue;
    if (!whole) ++by_memory[memory];
    const double cards = whole ? static_cast<double>(count)
                               : static_cast<double>(memory) / static_cast<double>(card_size);
    pods.push_back({&sample, cards, 0});
    all_cards += cards;
  }

  std::map<int64_t, double> by_count{
      {2, kUnforeseenLargePods}, {4, kUnforeseenLargePods}, {8, kUnforeseenLargePods}};
  for (Taker& pod : pods) by_count[pod.sample->request.cards] += pod.share = pod.cards / all_cards;
  for (const auto& [count, share] : by_count) {
    for (int64_t whole = 0; whole <= kMostCards; ++whole)
      odd_cards_[whole] += static_cast<float>(share * static_cast<double>(whole % count));
  }

  learned_ = !pods.empty();
  if (!learned_) return;
  worth_ = CardWorth(by_memory, card_size);
  cpu_ = Appetite(pods, &Mix::Sample::cpu);
  memory_ = Appetite(pods, &Mix::Sample::memory);
}

Outlook::Appetite::Appetite(std::span<const Taker> pods, int64_t Mix::Sample::*resource) {
  double mean_ratio = 0;
  for (const Taker& pod : pods)
    mean_ratio += pod.share * static_cast<double>(pod.sample->*resource) / pod.cards;
  if (mean_ratio <= 0) return;
  bins_per_ratio_ = kBins / (kWidestRatio * mean_ratio);

  // A pod of ratio r leaves the share 1 - x/r of the cards idle at any ratio x below its own.
  struct Bin {
    double share = 0;
    double slope = 0;
    double too_large = 0;
  };
  std::array<Bin, kBins + 1> bins{};
  for (const Taker& pod : pods) {
    const double amount = static_cast<double>(pod.sample->*resource) * bins_per_ratio_;
    if (amount <= 0) continue;
    const double ratio = std::min<double>(amount / pod.cards, kBins);
    Bin& bin = bins[static_cast<size_t>(ratio)];
    bin.share += pod.share;
    bin.slope += pod.share / ratio;
    if (pod.cards <= 1)
      bins[static_cast<size_t>(std::min<double>(amount / 2, kBins))].too_large += pod.share;
  }
  Bin above;
  for (size_t bin = kBins + 1; bin-- > 0;) {
    above.share += bins[bin].share;
    above.slope += bins[bin].slope;
    unfed_[bin] = static_cast<float>(above.share - static_cast<double>(bin) * above.slope);
    shut_out_[bin] = static_cast<float>(above.too_large);
    above.too_large += bins[bin].too_large;
  }
}

}  // namespace berth::engine
