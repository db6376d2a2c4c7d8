// Names that the hub and `berth addon` share.
#pragma once

#include <string>

namespace berth::api {

// On a ManagedClusterAddOn that the hub made, and so may take away.
inline constexpr const char* kInstalledByPlacementLabel = "berth.sh/installed-by-placement";

// Of the condition Configured, while a cluster keeps what it has and may not yet get what is new.
inline constexpr const char* kAwaitingRolloutReason = "AwaitingRollout";

// On a ManagedCluster: no Placement installs this addon there.
inline std::string AddOnDisabledAnnotation(const std::string& addon) {
  return "disabled.addon.berth.sh/" + addon;
}

}  // namespace berth::api
