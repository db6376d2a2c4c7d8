#pragma once

#include "engine/batch/cluster_state.h"
#include "engine/batch/gang.h"
#include "engine/batch/plan.h"
#include "engine/node/node_picker.h"

namespace berth::engine {

// Places enough of a job's pods to meet its quorum and as many more as fit, or none. Adds the
// bindings to `plan` and, if `explain` is set, why the other pods wait. Returns whether any wait
// for room.
bool Allocate(ClusterState& state, NodePicker& picker, const Job& job, const Gang& gang,
              bool explain, Plan& plan);

}  // namespace berth::engine
