#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/node/pod.h"

namespace berth::engine {

struct Binding {
  PodPointer pod;
  std::string node;
};

struct Wait {
  enum class Cause : uint8_t {
    kNoRoom,  // More or other nodes would help.
    kGangIncomplete,
    kUnsupported,
  };

  PodPointer pod;
  Cause cause = Cause::kNoRoom;
  std::string message;
};

// What one cycle decided.
struct Plan {
  std::vector<Binding> bindings;
  std::vector<Wait> waits;
  // When to run another cycle even if nothing happens.
  std::optional<Time> revisit;
};

}  // namespace berth::engine
