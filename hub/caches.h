#pragma once

#include <string>

#include "kube/informer.h"
#include "kube/work_queue.h"

namespace berth::hub {

using Cache = kube::Informer<Json>;
using ObjectPointer = Cache::Pointer;

// The hub's objects, shared by its controllers.
struct Caches {
  explicit Caches(kube::Client& client)
      : clusters(client, {api::kManagedCluster}),
        sets(client, {api::kManagedClusterSet}),
        bindings(client, {api::kManagedClusterSetBinding}),
        placements(client, {api::kPlacement}),
        decisions(client, {api::kPlacementDecision}),
        scores(client, {api::kAddOnPlacementScore}),
        addons(client, {api::kClusterManagementAddOn}),
        templates(client, {api::kAddOnTemplate}),
        installations(client, {api::kManagedClusterAddOn}),
        works(client, {api::kManifestWork}) {}

  Cache clusters;
  Cache sets;
  Cache bindings;
  Cache placements;
  Cache decisions;
  Cache scores;
  Cache addons;
  Cache templates;
  Cache installations;  // ManagedClusterAddOns: one addon on one cluster.
  Cache works;
};

// Queues the key of every object that changes.
inline void QueueChanges(Cache& cache, kube::WorkQueue& queue) {
  cache.OnTouch([&queue](const Json& object) { queue.Add(api::Key(object)); });
}

// Calls `listener` for an object that comes, goes or gets another spec.
inline void OnSpecChange(Cache& cache, std::function<void(const Json&)> listener) {
  cache.OnChange(
      [listener = std::move(listener)](const ObjectPointer& before, const ObjectPointer& after) {
        if (!before || !after || (*before)["spec"] != (*after)["spec"])
          listener(after ? *after : *before);
      });
}

inline void QueueAll(const Cache& cache, kube::WorkQueue& queue, const std::string& prefix = "") {
  for (const ObjectPointer& object : cache.List(prefix)) queue.Add(api::Key(*object));
}

}  // namespace berth::hub
