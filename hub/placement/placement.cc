#include "hub/parts.h"
#include "hub/placement/placement_controller.h"

namespace berth::hub {

void AddPlacement(Assembly& hub) {
  hub.controllers.push_back(
      MakePlacementController(hub.client, hub.caches, hub.view, hub.beside_ocm));
}

void AddFleetJobs(Assembly& /*hub*/, const PlacementOptions& /*options*/) {}

}  // namespace berth::hub
