#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "engine/fleet/application.h"

namespace berth::api {

// What a FleetJob asks of the fleet in its present attempt. It must start within
// spec.startTimeoutSeconds or, without that, within `hold`.
Result<engine::Application> DecodeFleetJob(const Json& job, Duration hold);

// Counted from 1.
int64_t AttemptOf(const Json& job);

// The name of the attempt's ManifestWork, and the label of its pods.
std::string AttemptName(const Json& job);

// As in its Application.
std::string DigestOfAttempt(const Json& job);

// When a job that has a cluster must have started there.
Time DeadlineOf(const Json& job);

// Empty for a field that is absent or out of range.
std::optional<Duration> SecondsIn(const Json& field);

}  // namespace berth::api
