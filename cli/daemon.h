// What every long-running command has in common.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "base/monitor.h"
#include "cli/common_flags.h"
#include "kube/client.h"

namespace berth::cli {

struct DaemonFlags {
  void AddTo(Command command);

  ClusterFlags cluster;
  bool leader_elect = true;
  std::string listen_address = "127.0.0.1:8080";
};

using Component = std::function<Status(kube::Client&, Monitor&, const std::stop_token&)>;

// Serves health and metrics, waits for the Lease, and runs the component until SIGTERM or SIGINT.
// Losing the Lease cuts its connection at once, and is a failure.
Status RunDaemon(const DaemonFlags& flags, const std::string& lease, const Component& component);

template <class Options>
Status RunDaemon(const DaemonFlags& flags, const std::string& lease, const Options& options,
                 Status (*run)(kube::Client&, const Options&, Monitor&, const std::stop_token&)) {
  return RunDaemon(flags, lease,
                   [&](kube::Client& client, Monitor& monitor, const std::stop_token& stop) {
                     return run(client, options, monitor, stop);
                   });
}

}  // namespace berth::cli
