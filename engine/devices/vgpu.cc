#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>

#include "engine/devices/annotation.h"
#include "engine/devices/device.h"

namespace berth::engine {
namespace {

constexpr const char* kNumber = "volcano.sh/vgpu-number";
constexpr const char* kCardMemory = "volcano.sh/vgpu-memory";
constexpr const char* kPercentage = "volcano.sh/vgpu-memory-percentage";
constexpr const char* kCores = "volcano.sh/vgpu-cores";
constexpr const char* kIds = "volcano.sh/vgpu-ids-new";
constexpr const char* kRegister = "volcano.sh/node-vgpu-register";
constexpr const char* kUseType = "nvidia.com/use-gputype";
constexpr const char* kAvoidType = "nvidia.com/nouse-gputype";
constexpr const char* kUseId = "volcano.sh/vgpu-use-gpuuuid";
constexpr const char* kAvoidId = "volcano.sh/vgpu-nouse-gpuuuid";
constexpr const char* kMode = "volcano.sh/vgpu-mode";

struct Card {
  void Take(const CardUse& use) {
    ++tenants;
    used_memory += use.memory;
    used_cores += use.cores;
  }

  bool HasRoomFor(const CardUse& use) const {
    // Asking for all the cores means having the card alone, and asking for none still needs some.
    return tenants < slots && use.memory <= memory - used_memory &&
           std::max<int64_t>(use.cores, 1) <= 100 - used_cores && (use.cores < 100 || tenants == 0);
  }

  int64_t index = 0;
  std::string id;
  int64_t slots = 0;
  int64_t memory = 0;
  int64_t tenants = 0;
  int64_t used_memory = 0;
  int64_t used_cores = 0;
};

// Whether `value` holds one of the `use` list, if there is one, and none of the `avoid` list.
bool Admits(const StringMap& options, const char* use, const char* avoid,
            const std::string& value) {
  const auto listed = [&](const char* key) {
    return std::ranges::any_of(ListIn(options, key, ','), [&](const std::string& part) {
      return absl::AsciiStrToLower(value).find(
                 absl::AsciiStrToLower(absl::StripAsciiWhitespace(part))) != std::string::npos;
    });
  };
  return (!options.contains(use) || listed(use)) && !listed(avoid);
}

// The node's healthy cards that the pod's options admit.
std::vector<Card> CardsFor(const Node& node, const StringMap& options) {
  std::vector<Card> cards;
  if (const auto mode = options.find(kMode); mode != options.end() && mode->second != "hami-core")
    return cards;
  int64_t index = -1;
  for (const std::string& entry : ListIn(node.annotations, kRegister, ':')) {
    ++index;
    // id, slots, memory, type, healthy and, from newer device plugins, mode.
    const std::vector<std::string> fields = absl::StrSplit(entry, ',');
    if (fields.size() < 5 || fields[4] != "true" || (fields.size() > 5 && fields[5] == "mig") ||
        NumberIn(fields[2]) <= 0 || !Admits(options, kUseType, kAvoidType, fields[3]) ||
        !Admits(options, kUseId, kAvoidId, fields[0])) {
      continue;
    }
    cards.push_back({index, fields[0], NumberIn(fields[1]), NumberIn(fields[2])});
  }
  return cards;
}

class Vgpu : public Device {
 public:
  explicit Vgpu(CardPolicy policy) : policy_(policy) {}

  std::string_view name() const override { return "vgpu"; }

  std::vector<std::string> IgnoredResources() const override {
    return {kCardMemory, kPercentage, kCores};
  }

  std::vector<std::string> OptionAnnotations() const override {
    return {kUseType, kAvoidType, kUseId, kAvoidId, kMode};
  }

  std::vector<std::string> NodeAnnotations() const override { return {kRegister}; }

  bool IsWantedBy(const PodShape& shape) const override {
    return std::ranges::any_of(shape.container_devices,
                               [](const Resources& limits) { return CardsWanted(limits) > 0; });
  }

  std::optional<Assignment> Assign(const Node& node, std::span<const PodPointer> residents,
                                   const PodShape& shape,
                                   std::optional<int64_t> /*advised*/) const override {
    std::vector<Card> cards = CardsFor(node, shape.device_options);
    for (const PodPointer& resident : residents) {
      for (const CardUse& use : resident->cards) {
        const auto card = std::ranges::find(cards, use.id, &Card::id);
        if (use.device == name() && card != cards.end()) card->Take(use);
      }
    }
    Assignment assignment;
    for (size_t container = 0; container < shape.container_devices.size(); ++container) {
      const Resources& limits = shape.container_devices[container];
      std::ranges::sort(cards, {}, [this](const Card& card) {
        return std::pair(policy_ == CardPolicy::kFullest ? -card.used_memory : card.tenants,
                         card.index);
      });
      int64_t missing = CardsWanted(limits);
      for (Card& card : cards) {
        const CardUse use{
            name(),   card.index, card.id, MemoryOn(card, limits), AmountOf(limits, kCores),
            container};
        if (missing == 0 || !card.HasRoomFor(use)) continue;
        --missing;
        card.Take(use);
        assignment.cards.push_back(use);
        assignment.fullness =
            static_cast<double>(card.used_memory) / static_cast<double>(card.memory);
      }
      if (missing > 0) return std::nullopt;
    }
    return assignment;
  }

  StringMap Annotations(const Pod& pod, const Node& node, Time now) const override {
    std::map<size_t, std::string> by_container;
    for (const CardUse& use : pod.cards) {
      if (use.device == name())
        by_container[use.container] +=
            fmt::format("{},NVIDIA,{},{}:", use.id, use.memory, use.cores);
    }
    const std::string ids = absl::StrJoin(
        by_container, ";", [](std::string* out, const auto& entry) { out->append(entry.second); });
    const std::string seconds = std::to_string(now.time_since_epoch() / 1s);
    return {{kIds, ids},
            {"volcano.sh/devices-to-allocate", ids},
            {"volcano.sh/vgpu-node", node.name},
            {"volcano.sh/vgpu-time", seconds},
            {"volcano.sh/bind-time", seconds},
            {"volcano.sh/bind-phase", "allocating"}};
  }

  std::vector<CardUse> Recall(const Pod& pod) const override {
    std::vector<CardUse> cards;
    for (const std::string& container : ListIn(pod.annotations, kIds, ';')) {
      for (const absl::string_view entry : absl::StrSplit(container, ':')) {
        const std::vector<std::string> fields = absl::StrSplit(entry, ',');
        if (fields.size() < 4) continue;
        cards.push_back({name(), 0, fields[0], std::max<int64_t>(NumberIn(fields[2]), 0),
                         std::max<int64_t>(NumberIn(fields[3]), 0)});
      }
    }
    return cards;
  }

 private:
  static int64_t CardsWanted(const Resources& limits) {
    const bool implied = limits.contains(kCardMemory) || limits.contains(kPercentage);
    return std::max<int64_t>(AmountOf(limits, kNumber), implied);
  }

  static int64_t MemoryOn(const Card& card, const Resources& limits) {
    if (limits.contains(kPercentage))
      return card.memory * std::min<int64_t>(AmountOf(limits, kPercentage), 200) / 100;
    return limits.contains(kCardMemory) ? AmountOf(limits, kCardMemory) : card.memory;
  }

  CardPolicy policy_;
};

}  // namespace

std::unique_ptr<Device> MakeVgpu(CardPolicy policy) { return std::make_unique<Vgpu>(policy); }

}  // namespace berth::engine
