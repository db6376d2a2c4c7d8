#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/devices/device.h"

namespace berth::engine {

// One kind of accelerator: a resource whose units are whole cards, or a device that has a deck.
struct Accelerator {
  CardRequest RequestOf(const PodShape& shape) const {
    return device ? device->RequestOf(shape) : CardRequest{AmountOf(shape.requests, resource)};
  }

  std::string resource;
  std::shared_ptr<const Device> device;
};

// What the latest pods have asked for, for each kind of accelerator.
class Mix {
 public:
  struct Sample {
    CardRequest request;
    int64_t cpu = 0;
    int64_t memory = 0;
  };

  static constexpr size_t kWindow = 8192;

  explicit Mix(std::vector<Accelerator> accelerators)
      : accelerators_(std::move(accelerators)), windows_(accelerators_.size()) {}

  void Observe(const PodShape& shape);

  const std::vector<Accelerator>& accelerators() const { return accelerators_; }
  std::span<const Sample> SamplesOf(size_t accelerator) const {
    return windows_[accelerator].samples;
  }

  // Rises when enough is new to be worth rescoring every node for.
  uint64_t edition() const { return edition_; }

 private:
  struct Window {
    std::vector<Sample> samples;
    uint64_t seen = 0;
    uint64_t next_edition_at = 1;
  };

  std::vector<Accelerator> accelerators_;
  std::vector<Window> windows_;
  uint64_t edition_ = 0;
};

}  // namespace berth::engine
