// A ManagedClusterAddOn's status, apart from what registration writes.
#pragma once

#include <optional>
#include <string>

#include "hub/addons/assignments.h"
#include "hub/addons/render.h"

namespace berth::hub::addons {

// On a work: the version of each config that it was rendered from.
inline constexpr const char* kConfigHashesAnnotation =
    "open-cluster-management.io/config-spec-hash";
std::string ConfigHashes(const Configs& configs);

// What came of deploying an assignment.
struct Delivery {
  std::optional<Rendering> rendering;
  Status refusal;  // Why its configs could not be rendered, or the result not stored.
  ObjectPointer work;
};

Json InstallationStatus(const Json& addon, const Json& installation, const Assignment& assignment,
                        const Delivery& delivery, bool cluster_is_up, Time now);

}  // namespace berth::hub::addons
