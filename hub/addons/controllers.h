#pragma once

#include <memory>

#include "hub/addons/assignments.h"
#include "hub/assembly.h"
#include "hub/rollout/cache_index.h"

namespace berth::hub::addons {

// What the addon controllers share.
struct Shared {
  explicit Shared(Assembly& hub)
      : deployment_configs(hub.client, {api::kAddOnDeploymentConfig}),
        installations_by_addon(hub.caches.installations, api::Name) {}

  Cache deployment_configs;
  CacheIndex installations_by_addon;
  Assignments assignments;
};

// For each addon: gives each cluster that its Placements select a ManagedClusterAddOn, takes it
// away from one that they surely leave out, and decides when each gets new configs. One that was
// made by hand is never taken away.
std::unique_ptr<Controller> MakeInstallController(Assembly& hub, Shared& shared);

// For each ManagedClusterAddOn: writes its ManifestWork and its status, runs its pre-delete hooks,
// and removes it when the addon goes. While its configs are missing or wrong, what was last
// delivered stays.
std::unique_ptr<Controller> MakeDeployController(Assembly& hub, Shared& shared);

// For each cluster: labels it with the health of each of its addons.
std::unique_ptr<Controller> MakeFeatureLabelController(Assembly& hub);

}  // namespace berth::hub::addons
