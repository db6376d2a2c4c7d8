#pragma once

#include <string>

#include "hub/caches.h"

namespace berth::hub {

// Reconciles one kind of key. Its constructor subscribes to the caches, before they run.
class Controller {
 public:
  Controller(std::string subject, int workers, kube::Client& client, Caches& caches)
      : client_(client), caches_(caches), subject_(std::move(subject)), workers_(workers) {}
  virtual ~Controller() = default;

  // Call once the caches are full.
  kube::Workers Start() {
    return {subject_, workers_, queue_, [this](const std::string& key) { return Reconcile(key); }};
  }

 protected:
  virtual kube::Outcome Reconcile(const std::string& key) = 0;

  kube::Client& client_;
  Caches& caches_;
  kube::WorkQueue queue_;

 private:
  std::string subject_;
  int workers_;
};

}  // namespace berth::hub
