#include "hub/addons/controllers.h"
#include "hub/parts.h"
#include "hub/replica_sets/replica_set_controller.h"

namespace berth::hub {

void AddAddons(Assembly& hub) {
  Caches& caches = hub.caches;
  auto& shared = hub.Keep<addons::Shared>(hub);
  hub.informers.insert({&caches.addons, &caches.templates, &caches.installations, &caches.works,
                        &shared.deployment_configs});
  hub.controllers.push_back(addons::MakeInstallController(hub, shared));
  hub.controllers.push_back(addons::MakeDeployController(hub, shared));
  hub.controllers.push_back(addons::MakeFeatureLabelController(hub));
  hub.controllers.push_back(replica_sets::MakeController(hub));
}

}  // namespace berth::hub
