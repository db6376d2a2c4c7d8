// What every long-running command has in common.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "kube/client.h"

namespace berth::cli {

struct DaemonOptions {
  bool leader_elect = true;
  std::string listen_address = "127.0.0.1:8080";
};

using Component = std::function<Status(kube::Client&, Monitor&, const std::stop_token&)>;

// Serves health and metrics, waits for the Lease, and runs the component until SIGTERM or SIGINT.
// Losing the Lease cuts its connection at once, and is a failure.
Status RunDaemon(const kube::Config& config, const DaemonOptions& options, const std::string& lease,
                 const Component& component);

}  // namespace berth::cli
