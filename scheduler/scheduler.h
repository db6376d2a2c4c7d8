#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/monitor.h"
#include "engine/node/accelerators.h"
#include "kube/client.h"

namespace berth::scheduler {

struct Options {
  std::vector<std::string> names;  // The values of spec.schedulerName that it answers to.
  engine::AcceleratorCatalog accelerators;
};

// Binds a cluster's pods until `stop`.
Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop);

}  // namespace berth::scheduler
