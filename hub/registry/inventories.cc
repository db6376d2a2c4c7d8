#include "hub/registry/inventories.h"

#include "api/score.h"

namespace berth::hub {

Inventories::Inventories(Assembly& hub) : clusters_(hub.caches.clusters), publisher_(hub.client) {
  Caches& caches = hub.caches;
  caches.clusters.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (after && !api::IsDeleting(*after)) return;
    const std::string& name = api::Name(after ? *after : *before);
    const std::lock_guard lock(mutex_);
    inventories_.erase(name);
    publisher_.Forget(name);
  });
  caches.scores.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
    if (!after && api::Name(*before) == api::kResourceUsageScore) {
      publisher_.Forget(api::Namespace(*before));
    }
  });
}

Status Inventories::Record(const std::string& cluster, const v1::InventoryUpdate& update) {
  const std::lock_guard lock(mutex_);
  const ObjectPointer object = clusters_.Get(cluster);
  if (!object || api::IsDeleting(*object)) {
    return Error(Code::kPermissionDenied, "cluster {} is being removed", cluster);
  }
  api::Inventory& inventory = inventories_[cluster];
  BERTH_TRY(inventory.Apply(update, Now()));
  if (!update.partial()) publisher_.Publish(cluster, inventory.Scores());
  return {};
}

}  // namespace berth::hub
