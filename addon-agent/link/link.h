#pragma once

#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "kube/client.h"

namespace berth::addon_agent {

struct LinkOptions {
  std::string hub;
  std::string cluster;
  std::string token_file;
  // Keep the certificates, and apply nothing: something else, such as OCM, manages the cluster.
  bool identity_only = false;
};

// Joins the hub if need be, then sends heartbeats and applies the hub's works until `stop`.
Status RunLink(kube::Client& client, const LinkOptions& options, Monitor& monitor,
               const std::stop_token& stop);

}  // namespace berth::addon_agent
