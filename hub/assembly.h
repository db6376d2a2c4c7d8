#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "base/monitor.h"
#include "hub/controller.h"
#include "hub/placement/fleet_view.h"

namespace berth::hub {

// The hub before it runs. Each of its parts adds what it needs, and the hub then fills the caches,
// starts the controllers and opens the servers, in that order.
struct Assembly {
  // What it returns serves for as long as it lives.
  using Opener = std::function<Result<std::shared_ptr<void>>()>;

  Assembly(kube::Client& client, Monitor& monitor, const PlacementOptions& options, bool beside_ocm)
      : client(client),
        monitor(monitor),
        beside_ocm(beside_ocm),
        caches(client),
        view(caches, options) {}

  // Makes something that outlives the informers, workers and servers.
  template <class T, class... Arguments>
  T& Keep(Arguments&&... arguments) {
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept.push_back(made);
    return *made;
  }

  kube::Client& client;
  Monitor& monitor;
  const bool beside_ocm;
  Caches caches;
  FleetView view;
  std::vector<std::shared_ptr<void>> kept;
  std::set<kube::InformerBase*> informers{&caches.clusters,   &caches.sets,      &caches.bindings,
                                          &caches.placements, &caches.decisions, &caches.scores};
  std::vector<std::unique_ptr<Controller>> controllers;
  std::vector<Opener> servers;
};

}  // namespace berth::hub
