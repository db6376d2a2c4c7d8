// From a cluster's heartbeats to its condition and taints.
#pragma once

#include <optional>
#include <string>

#include "api/object.h"

namespace berth::hub {

Duration LeaseDuration(const Json& cluster);

// How long a cluster may be silent before its availability is unknown.
Duration Patience(const Json& cluster);

// `problem` is from the latest heartbeat, and absent if this process has had none. The result is
// empty while the stored condition should stand, as it must across a restart of the hub.
std::optional<api::Condition> JudgeAvailability(const Json& cluster,
                                                const std::optional<std::string>& problem,
                                                Duration silence);

// The cluster's taints, with the one that its availability calls for and every timeAdded set.
Json TaintsFor(const Json& cluster, Time now);

}  // namespace berth::hub
