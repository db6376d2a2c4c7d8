#pragma once

#include <functional>
#include <memory>
#include <set>
#include <vector>

#include "base/monitor.h"
#include "hub/controller.h"

namespace grpc {
class Service;
}

namespace berth::hub {

class Dispatch;
class FleetView;

// The hub before it runs. Each of its parts adds what it needs, and the hub then fills the caches,
// starts the controllers and opens the servers, in that order.
struct Assembly {
  // What it returns serves for as long as it lives.
  using Opener = std::function<Result<std::shared_ptr<void>>()>;

  Assembly(kube::Client& client, Monitor& monitor, bool beside_ocm);

  // Makes something that outlives the informers, workers and servers.
  template <class T, class... Arguments>
  T& Keep(Arguments&&... arguments) {
    auto made = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    kept.push_back(made);
    return *made;
  }

  template <class T, class... Arguments>
  T& Add(Arguments&&... arguments) {
    auto made = std::make_unique<T>(std::forward<Arguments>(arguments)...);
    T& controller = *made;
    controllers.push_back(std::move(made));
    return controller;
  }

  kube::Client& client;
  Monitor& monitor;
  const bool beside_ocm;
  Caches caches;
  std::vector<std::shared_ptr<void>> kept;
  std::set<kube::InformerBase*> informers{&caches.clusters,   &caches.sets,      &caches.bindings,
                                          &caches.placements, &caches.decisions, &caches.scores};
  std::vector<std::unique_ptr<Controller>> controllers;
  std::vector<Opener> servers;
  std::vector<grpc::Service*> services;  // Served beside the clusters' own.
  FleetView& view;
  Dispatch& dispatch;
};

}  // namespace berth::hub
