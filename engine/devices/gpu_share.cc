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
// The memory of a pod that has a card to itself.
constexpr int64_t kWholeCard = INT64_MAX;

class GpuShare : public Device {
 public:
  GpuShare(bool by_memory, bool by_number, CardPolicy policy)
      : by_memory_(by_memory), by_number_(by_number), policy_(policy) {}

  std::string_view name() const override { return "gpushare"; }

  std::vector<std::string> NodeAnnotations() const override { return {kUnhealthy}; }

  bool IsWantedBy(const PodShape& shape) const override {
    return (by_memory_ && shape.requests.contains(kCardMemory)) ||
           (by_number_ && shape.requests.contains(kCards));
  }

  std::optional<Assignment> Assign(const Node& node, std::span<const PodPointer> residents,
                                   const PodShape& shape) const override {
    const int64_t count = std::min(AmountOf(node.device_capacity, kCards), kMostCards);
    if (count == 0) return std::nullopt;
    const int64_t size = std::max<int64_t>(AmountOf(node.device_capacity, kCardMemory) / count, 1);
    std::vector<int64_t> free(count, size);
    const auto take = [&](int64_t index, int64_t memory) {
      if (index >= 0 && index < count) free[index] -= std::min(memory, free[index]);
    };
    for (const std::string& index : ListIn(node.annotations, kUnhealthy, ','))
      take(NumberIn(index), kWholeCard);
    for (const PodPointer& resident : residents) {
      for (const CardUse& use : resident->cards) {
        if (use.device == name()) take(use.index, use.memory);
      }
    }
    // A pod that was bound without an index is on some card all the same.
    for (const PodPointer& resident : residents) {
      if (!IsWantedBy(resident->shape) || !resident->cards.empty()) continue;
      for (int64_t left = std::clamp<int64_t>(AmountOf(resident->shape.requests, kCards), 1, count);
           left > 0; --left) {
        take(std::ranges::max_element(free) - free.begin(), MemoryEach(resident->shape));
      }
    }

    const int64_t memory = MemoryEach(shape);
    const int64_t needed = memory == kWholeCard ? size : memory;
    Assignment assignment;
    while (std::ssize(assignment.cards) < std::max<int64_t>(AmountOf(shape.requests, kCards), 1)) {
      int64_t best = -1;
      for (int64_t index = 0; index < count; ++index) {
        if (free[index] < needed) continue;
        if (best < 0 ||
            (policy_ == CardPolicy::kFullest ? free[index] < free[best] : free[index] > free[best]))
          best = index;
      }
      if (best < 0) return std::nullopt;
      assignment.fullness =
          1 - static_cast<double>(free[best] - needed) / static_cast<double>(size);
      assignment.cards.push_back({.device = name(), .index = best, .memory = memory});
      free[best] = 0;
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
          {.device = name(), .index = NumberIn(index), .memory = MemoryEach(pod.shape)});
    }
    return cards;
  }

 private:
  // A pod that asks for cards gets them whole, whatever memory it names besides.
  static int64_t MemoryEach(const PodShape& shape) {
    return shape.requests.contains(kCards) ? kWholeCard : AmountOf(shape.requests, kCardMemory);
  }

  bool by_memory_;
  bool by_number_;
  CardPolicy policy_;
};

}  // namespace

std::unique_ptr<Device> MakeGpuShare(bool by_memory, bool by_number, CardPolicy policy) {
  return std::make_unique<GpuShare>(by_memory, by_number, policy);
}

}  // namespace berth::engine
