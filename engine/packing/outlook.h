#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "engine/packing/card_worth.h"
#include "engine/packing/mix.h"

namespace berth::engine {

// How much of a node's cards a mix of pods is likely to leave unused, as tables that cost the same
// to read however many shapes the mix has. Amounts of accelerator are in cards.
class Outlook {
 public:
  static constexpr int64_t kMostCards = 64;  // Pods that ask for more are left out.

  // What a node has left.
  struct Room {
    double cpu = 0;
    double memory = 0;
    double worth = 0;  // Of all its cards.
    int64_t whole = 0;
    double fed = 0;  // The cards that its CPU and memory cover, at the ratio it was built with.
  };

  // Without samples it suits cards of any size.
  explicit Outlook(std::span<const Mix::Sample> samples = {}, int64_t card_size = 1);

  const CardWorth& worth() const { return worth_; }

  double Loss(const Room& room) const {
    const double unfed = learned_ ? std::max(cpu_.Unfed(room.cpu, room.worth),
                                             memory_.Unfed(room.memory, room.worth))
                                  : std::max(room.worth - room.fed, 0.);
    const double shut_out = std::max(cpu_.ShutOut(room.cpu), memory_.ShutOut(room.memory));
    return kUnfed * unfed + kShutOut * shut_out * room.worth +
           kOddCards * odd_cards_[std::min(room.whole, kMostCards)];
  }

 private:
  static constexpr double kUnfed = 0.75;
  static constexpr double kShutOut = 0.35;
  static constexpr double kOddCards = 0.06;

  struct Taker;

  // What the pods need of CPU, or of memory. Each pod counts by the cards that it takes.
  class Appetite {
   public:
    Appetite() = default;
    Appetite(std::span<const Taker> pods, int64_t Mix::Sample::*resource);

    // The cards that would stay idle if pods like one drawn from the mix used up `amount`.
    double Unfed(double amount, double cards) const {
      if (amount * bins_per_ratio_ >= kBins * cards) return 0;
      const double position = amount * bins_per_ratio_ / cards;
      const size_t bin = std::min(static_cast<size_t>(position), kBins - 1);
      const double between = position - static_cast<double>(bin);
      return cards * (unfed_[bin] + between * (unfed_[bin + 1] - unfed_[bin]));
    }

    // The share of the mix that wants one card at most, and more than `amount`.
    double ShutOut(double amount) const {
      return shut_out_[static_cast<size_t>(std::min<double>(amount * bins_per_ratio_ / 2, kBins))];
    }

   private:
    static constexpr size_t kBins = 256;

    double bins_per_ratio_ = 1;
    std::array<float, kBins + 1> unfed_{};
    std::array<float, kBins + 1> shut_out_{};
  };

  bool learned_ = false;
  CardWorth worth_;
  Appetite cpu_;
  Appetite memory_;
  // By the number of whole cards: those left over by pods like one drawn from the mix.
  std::array<float, kMostCards + 1> odd_cards_{};
};

}  // namespace berth::engine
