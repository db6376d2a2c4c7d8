#include "engine/devices/device_plugin.h"

#include "engine/devices/decks.h"
#include "engine/plugins/node_scorers.h"

namespace berth::engine {

void DevicePlugin::Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
                          Explanation* why) const {
  if (!Concerns(pod)) return;
  Decks* decks = device_->HasDecks() ? &Decks::Of(nodes, *device_) : nullptr;
  const CardRequest request = device_->RequestOf(pod.shape);
  const auto has_cards = [&](Slot slot) {
    return decks ? decks->At(slot).Serves(request) : Assign(nodes, {slot}, pod).has_value();
  };
  KeepOrRefuse(candidates, why, has_cards, [&] {
    return Refusal{"deviceshare",
                   Refusal::Reason::kOther,
                   fmt::format("without {} cards that have the room", device_->name()),
                   0,
                   0,
                   true};
  });
}

void DevicePlugin::Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
                         std::span<int64_t> scores) const {
  if (weight_ == 0 || !Concerns(pod)) return;
  candidates.ForEach([&](Slot slot) {
    scores[slot] += weight_ * static_cast<int64_t>(kNodeScoreRange *
                                                   Assign(nodes, {slot}, pod).value().fullness);
  });
}

void DevicePlugin::Reserve(const NodeTable& nodes, const Spot& spot, Pod& pod, Time now) const {
  const Device::Assignment assignment = Assign(nodes, spot, pod).value();
  pod.cards.insert(pod.cards.end(), assignment.cards.begin(), assignment.cards.end());
  for (auto& [key, value] : device_->Annotations(pod, nodes[spot.slot], now))
    pod.annotations[key] = std::move(value);
}

}  // namespace berth::engine
