// AddOnPlacementScore. OCM's schema has no field for the amounts behind the scores, so they travel
// in a condition's message, and outlast a restart of the hub there.
#pragma once

#include "base/json.h"
#include "engine/fleet/cluster.h"

namespace berth::api {

inline constexpr const char* kResourceUsageScore = "resource-usage-score";

engine::ScoreReport DecodeScoreReport(const Json& object);

// The status that `object` should have for this report.
Json EncodeScoreReport(const Json& object, const engine::ScoreReport& report, Time now);

}  // namespace berth::api
