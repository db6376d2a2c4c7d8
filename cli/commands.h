// What each command does, once its flags are parsed.
#pragma once

#include <string>
#include <vector>

#include "cli/daemon.h"
#include "engine/node/accelerators.h"

namespace berth::cli {

// The flags of all commands. Each command binds and reads its own.
struct Flags {
  std::string kubeconfig;
  std::string context;
  DaemonOptions daemon;

  std::string cluster_name;
  std::string hub;
  std::string hub_kubeconfig;
  std::string token_file;
  std::string accelerators;
  std::string image;
  std::string output;

  std::string grpc_address = ":9443";
  std::vector<std::string> controllers;
  std::string certificate_lifetime = "720h";
  std::string token_lifetime = "1h";

  std::vector<std::string> scheduler_names;
  std::string scheduler_conf;
  bool dry_run = false;
  std::vector<std::string> files;
  bool one_by_one = false;
  std::string ns;
  std::string explained_kind;
  std::string explained_name;
};

Status HubCommand(const Flags& flags);
Status TokenCommand(const Flags& flags);
Status JoinCommand(const Flags& flags);
Status LinkCommand(const Flags& flags);
Status AgentCommand(const Flags& flags);
Status SchedulerCommand(const Flags& flags);
Status SimulateCommand(const Flags& flags);
Status SnapshotCommand(const Flags& flags);
Status ExplainCommand(const Flags& flags);

Result<kube::Config> FindCluster(const Flags& flags);
Result<engine::AcceleratorCatalog> LoadAccelerators(const Flags& flags);

template <class Options>
Status RunComponent(const Flags& flags, const std::string& lease, const Options& options,
                    Status (*run)(kube::Client&, const Options&, Monitor&,
                                  const std::stop_token&)) {
  BERTH_ASSIGN(const kube::Config config, FindCluster(flags));
  return RunDaemon(config, flags.daemon, lease,
                   [&](kube::Client& client, Monitor& monitor, const std::stop_token& stop) {
                     return run(client, options, monitor, stop);
                   });
}

}  // namespace berth::cli
