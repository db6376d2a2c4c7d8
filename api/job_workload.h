#pragma once

#include <memory>
#include <string>

#include "base/json.h"
#include "engine/fleet/workload.h"

namespace berth::api {

// The gangs that a FleetJob's manifests would make in the namespace `ns`. A failure names the
// object.
Result<std::shared_ptr<const engine::Workload>> DeriveWorkload(const Json& manifests,
                                                               const std::string& ns);

}  // namespace berth::api
