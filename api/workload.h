// The workload of a Placement, and how its reservations are stored.
#pragma once

#include <string>

#include "base/json.h"
#include "engine/fleet/application.h"

namespace berth::api {

inline constexpr const char* kWorkloadAnnotation = "berth.sh/workload";
// Ties a pod to the Placement or FleetJob that its room was reserved for.
inline constexpr const char* kClaimLabel = "berth.sh/placement";

bool HasWorkload(const Json& placement);

// For a Placement that has a workload.
Result<engine::Application> DecodeApplication(const Json& placement);

// A pod that is yet to be made, from a Pod or a pod template.
Result<engine::Pod> DecodeTemplate(Json pod, const std::string& ns);

// Checks a workload's size, and sets aside what the hub cannot decide.
Result<std::shared_ptr<const engine::Workload>> Finish(engine::Workload workload);

Json EncodeBooking(const engine::Booking& booking);
engine::Booking DecodeBooking(const Json& booking);

}  // namespace berth::api
