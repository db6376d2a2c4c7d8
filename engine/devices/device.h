#pragma once

#include <absl/container/inlined_vector.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/node/pod.h"

namespace berth::engine {

// Some whole cards, or part of one.
struct CardRequest {
  static constexpr int64_t kWhole = INT64_MAX;

  bool IsWhole() const { return memory == kWhole; }

  int64_t cards = 0;
  int64_t memory = kWhole;
};

// A node's cards, where they differ only in how much memory is free.
struct CardDeck {
  bool Serves(const CardRequest& request) const {
    return request.IsWhole() ? request.cards <= whole : request.memory <= most_free;
  }

  int64_t card_size = 1;
  int64_t whole = 0;
  int64_t most_free = 0;
  absl::InlinedVector<int64_t, 8> free;  // By index.
};

// A kind of device whose cards pods share, or take by name. It keeps no state: what a node has in
// use is read from the `cards` of its pods, which come back from their annotations after a restart.
class Device {
 public:
  struct Assignment {
    std::vector<CardUse> cards;
    double fullness = 0;  // Of the chosen cards with the pod on them, from 0 to 1.
  };

  virtual ~Device() = default;

  virtual std::string_view name() const = 0;

  // Resources that only this device understands, so the generic accounting must ignore them.
  virtual std::vector<std::string> IgnoredResources() const { return {}; }

  // The annotations that steer its choice. They reach Assign in the shape's device_options.
  virtual std::vector<std::string> OptionAnnotations() const { return {}; }

  // The annotations of a node that Assign reads. The hub is told only these.
  virtual std::vector<std::string> NodeAnnotations() const { return {}; }

  virtual bool IsWantedBy(const PodShape& shape) const = 0;

  // Chooses cards beside those that `residents` use. Empty if the node has none to give. `advised`
  // is the card that packing would share, which only a device with decks is told.
  virtual std::optional<Assignment> Assign(const Node& node, std::span<const PodPointer> residents,
                                           const PodShape& shape,
                                           std::optional<int64_t> advised) const = 0;

  // A device whose cards can be told as a deck implements these three. Its nodes are then filtered
  // without Assign, and packed card by card.
  virtual bool HasDecks() const { return false; }
  virtual CardDeck DeckOf(const Node& /*node*/, std::span<const PodPointer> /*residents*/) const {
    return {};
  }
  virtual CardRequest RequestOf(const PodShape& /*shape*/) const { return {}; }

  // What the device plugin on the node needs to find on the pod, whose cards are set.
  virtual StringMap Annotations(const Pod& pod, const Node& node, Time now) const = 0;

  // The reverse: the cards of a pod that is bound.
  virtual std::vector<CardUse> Recall(const Pod& pod) const = 0;
};

// Which of the cards that fit is chosen.
enum class CardPolicy : uint8_t { kFullest, kEmptiest };

// Volcano's gpushare: volcano.sh/gpu-memory for part of a card, volcano.sh/gpu-number for whole
// ones.
std::unique_ptr<Device> MakeGpuShare(bool by_memory, bool by_number, CardPolicy policy);

// Volcano's vGPU, in hami-core mode.
std::unique_ptr<Device> MakeVgpu(CardPolicy policy);

}  // namespace berth::engine
