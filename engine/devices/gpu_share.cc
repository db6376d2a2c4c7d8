#include <absl/strings/str_join.h>

#include <algorithm>

#include "engine/devices/annotation.h"
#include "engine/devices/device.h"

namespace berth::engine {
namespace {

constexpr const char* kCardMemory = "volcano.sh/gpu-memory";
constexpr const char* kCards = "volcano.sh/gpu-number";
constexpr const char* kIndex = "volcano.sh/gpu-index";
constexpr const char* kUnhealthy = "volcano.sh/gpu-unhealthy-ids";
constexpr int64_t kMostCards = 1024;

class GpuShare : public Device {
 public:
  GpuShare(bool by_memory, bool by_number, CardPolicy policy)
      : by_memory_(by_memory), by_number_(by_number), policy_(policy) {}

  std::string_view name() const override { return "gpushare"; }

  std::vector<std::string> NodeAnnotations() const override { return {kUnhealthy}; }

  bool IsWantedBy(const PodShape& shape) const override { return RequestOf(shape).cards > 0; }

  // A pod that asks for cards gets them whole, whatever memory it names besides.
  CardRequest RequestOf(const PodShape& shape) const override {
    const int64_t cards = AmountOf(shape.requests, kCards);
    const int64_t memory = AmountOf(shape.requests, kCardMemory);
    if (!(by_memory_ && memory > 0) && !(by_number_ && cards > 0)) return {};
    // One below the mark for whole cards, so that an absurd amount stays an amount.
    return cards > 0 ? CardRequest{cards}
                     : CardRequest{1, std::min(memory, CardRequest::kWhole - 1)};
  }

  bool HasDecks() const override { return true; }

  CardDeck DeckOf(const Node& node, std::span<const PodPointer> residents) const override {
    const int64_t count = std::min(AmountOf(node.device_capacity, kCards), kMostCards);
    if (count <= 0) return {};
    CardDeck deck{std::max<int64_t>(AmountOf(node.device_capacity, kCardMemory) / count, 1)};
    auto& free = deck.free;
    free.assign(count, deck.card_size);
    const auto take = [&](int64_t index, int64_t memory) {
      if (index >= 0 && index < count) free[index] -= std::min(memory, free[index]);
    };
    for (const std::string& index : ListIn(node.annotations, kUnhealthy, ','))
      take(NumberIn(index), CardRequest::kWhole);
    for (const PodPointer& resident : residents) {
      for (const CardUse& use : resident->cards) {
        if (use.device == name()) take(use.index, use.memory);
      }
    }
    // A pod that was bound without an index is on some card all the same.
    for (const PodPointer& resident : residents) {
      if (!resident->cards.empty()) continue;
      const CardRequest request = RequestOf(resident->shape);
      for (int64_t left = std::min(request.cards, count); left > 0; --left)
        take(std::ranges::max_element(free) - free.begin(), request.memory);
    }
    deck.whole = std::ranges::count(free, deck.card_size);
    deck.most_free = std::ranges::max(free);
    return deck;
  }

  std::optional<Assignment> Assign(const Node& node, std::span<const PodPointer> residents,
                                   const PodShape& shape,
                                   std::optional<int64_t> advised) const override {
    CardDeck deck = DeckOf(node, residents);
    const CardRequest request = RequestOf(shape);
    if (!deck.Serves(request)) return std::nullopt;
    const int64_t needed = request.IsWhole() ? deck.card_size : request.memory;
    const auto rank = [&](int64_t index) {
      const int64_t free = deck.free[index];
      return policy_ == CardPolicy::kFullest ? std::pair(index != advised, free)
                                             : std::pair(true, -free);
    };
    Assignment assignment;
    while (std::ssize(assignment.cards) < request.cards) {
      int64_t best = -1;
      for (int64_t index = 0; index < std::ssize(deck.free); ++index) {
        if (deck.free[index] >= needed && (best < 0 || rank(index) < rank(best))) best = index;
      }
      assignment.fullness =
          1 - static_cast<double>(deck.free[best] - needed) / static_cast<double>(deck.card_size);
      assignment.cards.push_back({.device = name(), .index = best, .memory = request.memory});
      deck.free[best] = 0;
    }
    return assignment;
  }

  StringMap Annotations(const Pod& pod, const Node& /*node*/, Time now) const override {
    std::vector<int64_t> indices;
    for (const CardUse& use : pod.cards) {
      if (use.device == name()) indices.push_back(use.index);
    }
    return {{kIndex, absl::StrJoin(indices, ",")},
            {"volcano.sh/predicate-time", std::to_string(now.time_since_epoch() / 1ns)}};
  }

  std::vector<CardUse> Recall(const Pod& pod) const override {
    std::vector<CardUse> cards;
    for (const std::string& index : ListIn(pod.annotations, kIndex, ',')) {
      cards.push_back(
          {.device = name(), .index = NumberIn(index), .memory = RequestOf(pod.shape).memory});
    }
    return cards;
  }

 private:
  bool by_memory_;
  bool by_number_;
  CardPolicy policy_;
};

}  // namespace

std::unique_ptr<Device> MakeGpuShare(bool by_memory, bool by_number, CardPolicy policy) {
  return std::make_unique<GpuShare>(by_memory, by_number, policy);
}

}  // namespace berth::engine
