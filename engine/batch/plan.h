#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/pod.h"

namespace berth::engine {

struct Binding {
  PodPointer pod;  // With its cards and volume choices.
  std::string node;
  StringMap annotations;  // To be added to the pod.
};

struct Wait {
  enum class Cause : uint8_t {
    kNoRoom,  // More or other nodes would help.
    kQuota,
    kGangIncomplete,
    kEviction,  // Its room is being vacated.
    kUnsupported,
  };

  PodPointer pod;
  Cause cause = Cause::kNoRoom;
  std::string message;
  std::string nominated_node;
};

// The pods that must go so that one job can start.
struct Eviction {
  std::string claimant;
  std::vector<PodPointer> victims;
};

// What one cycle decided.
struct Plan {
  std::vector<std::vector<Binding>> starts;  // Each is to be bound whole.
  std::vector<Eviction> evictions;
  std::vector<Wait> waits;
  // When to run another cycle even if nothing happens.
  std::optional<Time> revisit;
};

}  // namespace berth::engine
