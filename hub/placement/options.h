#pragma once

#include <string>

#include "base/time.h"

namespace berth::hub {

struct PlacementOptions {
  // How long room stays reserved for pods that have not come.
  Duration hold = 5min;
  std::string rest_address;  // Empty for none.
};

}  // namespace berth::hub
