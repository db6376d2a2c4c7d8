#pragma once

#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "kube/client.h"

namespace berth::addon_agent {

struct NodeAgentOptions {
  std::string node;
  std::string proc_root = "/proc";
  std::string cgroup_root = "/sys/fs/cgroup";
  std::string nvml_library = "libnvidia-ml.so.1";
};

// Measures one node, and keeps its NodeMetric up to date, until `stop`.
Status RunNodeAgent(kube::Client& client, const NodeAgentOptions& options, Monitor& monitor,
                    const std::stop_token& stop);

}  // namespace berth::addon_agent
