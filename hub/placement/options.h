#pragma once

#include "engine/node/accelerators.h"

namespace berth::hub {

struct PlacementOptions {
  engine::AcceleratorCatalog accelerators;
};

}  // namespace berth::hub
