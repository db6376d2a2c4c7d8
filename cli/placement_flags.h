#pragma once

#include "cli/common_flags.h"
#include "hub/placement/options.h"

namespace berth::cli {

// The hub's flags for placing work.
struct PlacementFlags {
  void AddTo(Command command) {
    AddDuration(command, "--hold-time", hold,
                "How long room is reserved for a workload, and a FleetJob has to start");
    AddAddress(command, "--rest-address", rest_address, "Serve the query API as REST, on loopback");
  }

  Result<hub::PlacementOptions> Load() const {
    // It has no TLS, and callers send their tokens.
    const std::string host = rest_address.substr(0, rest_address.rfind(':'));
    if (!rest_address.empty() && host != "127.0.0.1" && host != "localhost")
      return Invalid("--rest-address must be on 127.0.0.1; put a TLS proxy in front to go further");
    return hub::PlacementOptions{DurationOf(hold), rest_address};
  }

  std::string hold = "5m";
  std::string rest_address;
};

}  // namespace berth::cli
