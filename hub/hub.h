#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "hub/placement/options.h"
#include "kube/client.h"

namespace berth::hub {

struct Options {
  // Of "placement", "fleetjobs", "registry" and "addons". Empty for all that do not clash with OCM.
  std::set<std::string> controllers;
  std::string grpc_address;
  Duration certificate_lifetime{};
  Duration addon_credential_lifetime{};
  // The hub's API server as addons reach it. The URL is empty if it is not known.
  kube::Server api_server;
  PlacementOptions placement;
};

// Runs the hub until `stop`.
Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop);

}  // namespace berth::hub
