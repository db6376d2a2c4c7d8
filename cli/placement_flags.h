#pragma once

#include "cli/common_flags.h"
#include "hub/placement/options.h"

namespace berth::cli {

// The hub's flags for placing work.
struct PlacementFlags {
  void AddTo(Command command) { AddAccelerators(command, accelerators); }

  Result<hub::PlacementOptions> Load() const {
    hub::PlacementOptions options;
    BERTH_ASSIGN(options.accelerators, LoadAccelerators(accelerators));
    return options;
  }

  std::string accelerators;
};

}  // namespace berth::cli
