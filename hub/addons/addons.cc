#include "hub/addons/deploy_controller.h"
#include "hub/addons/install_controller.h"
#include "hub/parts.h"

namespace berth::hub {

void AddAddons(Assembly& hub) {
  Caches& caches = hub.caches;
  hub.informers.insert({&caches.addons, &caches.templates, &caches.installations, &caches.works});
  hub.controllers.push_back(MakeInstallController(hub.client, caches, hub.view));
  hub.controllers.push_back(MakeDeployController(hub.client, caches, hub.view));
}

}  // namespace berth::hub
