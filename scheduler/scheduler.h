#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "engine/config/registry.h"
#include "kube/client.h"

namespace berth::scheduler {

struct Options {
  std::set<std::string> names;  // The values of spec.schedulerName that it answers to.
  std::string configuration;    // A file. Empty for the default.
  engine::Registry plugins;
  bool dry_run = false;
};

// Binds a cluster's pods, and runs its Jobs and Queues, until `stop`.
Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop);

}  // namespace berth::scheduler
