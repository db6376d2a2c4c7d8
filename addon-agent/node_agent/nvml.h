#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"

namespace berth::addon_agent {

struct CardReading {
  std::string id;
  int64_t minor = 0;
  bool healthy = false;
  std::optional<int64_t> busy_percent;  // A card that is split by MIG does not tell.
  int64_t memory_used = 0;
  int64_t memory_total = 0;
};

// NVIDIA's management library, which comes with the driver and so is loaded at run time.
class Nvml {
 public:
  static Result<std::unique_ptr<Nvml>> Load(const std::string& library);

  virtual ~Nvml() = default;
  virtual std::vector<CardReading> Read() = 0;
};

}  // namespace berth::addon_agent
