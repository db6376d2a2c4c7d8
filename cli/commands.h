// What each command does, once its flags are parsed.
#pragma once

#include <string>
#include <vector>

#include "cli/daemon.h"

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
  std::vector<std::string> scheduler_names = {"berth"};
};

Status HubCommand(const Flags& flags);
Status TokenCommand(const Flags& flags);
Status JoinCommand(const Flags& flags);
Status LinkCommand(const Flags& flags);
Status AgentCommand(const Flags& flags);
Status SchedulerCommand(const Flags& flags);

}  // namespace berth::cli
