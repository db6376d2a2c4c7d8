#pragma once

#include <memory>

#include "engine/devices/device.h"
#include "engine/node/reserver.h"
#include "engine/plugin.h"

namespace berth::engine {

// Puts a Device into the pipeline. A negative weight prefers empty cards to full ones.
class DevicePlugin : public Filter<Node>, public Scorer<Node>, public Reserver {
 public:
  DevicePlugin(std::shared_ptr<const Device> device, int64_t weight)
      : device_(std::move(device)), weight_(weight) {}

  void Narrow(const NodeTable& nodes, const Pod& pod, Bitset& candidates,
              Explanation* why) const override;
  void Score(const NodeTable& nodes, const Pod& pod, const Bitset& candidates,
             std::span<int64_t> scores) const override;
  bool Concerns(const Pod& pod) const override { return device_->IsWantedBy(pod.shape); }
  void Reserve(const NodeTable& nodes, const Spot& spot, Pod& pod, Time now) const override;

 private:
  std::optional<Device::Assignment> Assign(const NodeTable& nodes, const Spot& spot,
                                           const Pod& pod) const {
    return device_->Assign(nodes[spot.slot], nodes.PodsOn(spot.slot), pod.shape, spot.card);
  }

  std::shared_ptr<const Device> device_;
  int64_t weight_;
};

}  // namespace berth::engine
