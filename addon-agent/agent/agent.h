#pragma once

#include <optional>
#include <set>
#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "engine/node/accelerators.h"
#include "kube/client.h"

namespace berth::addon_agent {

struct AgentOptions {
  std::string cluster;
  std::string hub;  // Empty for the address that the link uses.
  // If set, the agent writes its score to this API server instead.
  std::optional<kube::Config> hub_api;
  engine::AcceleratorCatalog accelerators;
  // As the cluster's scheduler has them. An empty path means the default configuration.
  std::string scheduler_conf;
  std::set<std::string> scheduler_names{"berth"};
};

// Reports the cluster's free room and measured load as they change, and keeps its nodes' batch
// resources, until `stop`.
Status RunAgent(kube::Client& client, const AgentOptions& options, Monitor& monitor,
                const std::stop_token& stop);

}  // namespace berth::addon_agent
