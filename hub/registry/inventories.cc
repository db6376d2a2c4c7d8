#include "hub/registry/inventories.h"

#include "api/score.h"
#include "hub/placement/dispatch.h"

namespace berth::hub {

Inventories::Inventories(Assembly& hub)
    : clusters_(hub.caches.clusters), dispatch_(hub.dispatch), publisher_(hub.client) {
  Caches& caches = hub.caches;
  caches.clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (after && !api::IsDeleting(*after)) return;
    const std::string& name = api::Name(after ? *after : *before);
    dispatch_.With([&](engine::Dispatcher& dispatcher) {
      dispatcher.Report(name, nullptr);
      inventories_.erase(name);
      publisher_.Forget(name);
    });
  });
  caches.scores.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (!after && api::Name(*before) == api::kResourceUsageScore) {
      publisher_.Forget(api::Namespace(*before));
    }
  });
}

Status Inventories::Record(const std::string& cluster, const v1::InventoryUpdate& update) {
  return dispatch_.With([&](engine::Dispatcher& dispatcher) -> Status {
    const ObjectPointer object = clusters_.Get(cluster);
    if (!object || api::IsDeleting(*object)) {
      return Error(Code::kPermissionDenied, "cluster {} is being removed", cluster);
    }
    api::Inventory& inventory = inventories_[cluster];
    const uint64_t version = inventory.report().version;
    Status status = inventory.Apply(update, Now());
    dispatcher.Report(cluster, &inventory.report());
    if (!status.ok() || update.partial()) return status;
    if (inventory.report().version != version) dispatch_.Wake();
    publisher_.Publish(cluster, inventory.Scores());
    return {};
  });
}

}  // namespace berth::hub
