#pragma once

#include <cstdint>

#include "engine/fleet/cluster_report.h"

namespace berth::engine {

// A count of the pods that a cluster's nodes could hold, each pod set taken alone. It never counts
// too few, so it rules clusters out quickly, but only a Mirror can rule one in.
struct SeatEstimate {
  bool enough = true;
  int64_t seated = 0;  // Of the workload's pods.
  int64_t spare = 0;   // Seats that are left over.
  // From 0 to 1, for the snuggest seats: how much of a node's free room is left there as a remnant.
  double splintering = 0;
};

// `free` is one of the report's amounts, or less.
SeatEstimate EstimateSeats(const ClusterReport& report, const NodeSurvey::Amounts& free,
                           const Workload& workload);

}  // namespace berth::engine
