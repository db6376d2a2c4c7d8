// The commands hub and token.
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/placement_flags.h"
#include "hub/hub.h"
#include "hub/registry/join_tokens.h"

namespace berth::cli {
namespace {

struct HubFlags {
  DaemonFlags daemon;
  PlacementFlags placement;
  std::string grpc_address = ":9443";
  std::vector<std::string> controllers;
  std::string certificate_lifetime = "720h";
};

Status RunHub(const HubFlags& flags) {
  hub::Options options{{flags.controllers.begin(), flags.controllers.end()},
                       flags.grpc_address,
                       DurationOf(flags.certificate_lifetime)};
  BERTH_ASSIGN(options.placement, flags.placement.Load());
  return RunDaemon(flags.daemon, "berth-hub", options, hub::Run);
}

void AddHub(Command command) {
  HubFlags& flags = command.Runs(RunHub);
  flags.daemon.AddTo(command);
  AddAddress(command, "--grpc-address", flags.grpc_address, "Where links and agents connect");
  command.Add("--controllers", flags.controllers, "Run only these")
      .CommaSeparated()
      .OneOf({"placement", "fleetjobs", "registry", "addons"});
  AddDuration(command, "--certificate-lifetime", flags.certificate_lifetime,
              "How long a cluster's certificate lasts");
  flags.placement.AddTo(command);
}

struct TokenFlags {
  ClusterFlags hub;
  std::string cluster_name;
  std::string lifetime = "1h";
};

Status PrintToken(const TokenFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.hub.Find());
  kube::Client client(config);
  BERTH_ASSIGN(const api::JoinToken token,
               hub::IssueToken(client, flags.cluster_name, DurationOf(flags.lifetime)));
  fmt::print("{}\n", token.ToString());
  return {};
}

void AddToken(Command command) {
  TokenFlags& flags = command.Runs(PrintToken);
  flags.hub.AddTo(command);
  AddClusterName(command, flags.cluster_name);
  AddDuration(command, "--lifetime", flags.lifetime, "How long the token can be used");
}

}  // namespace

void AddHubCommands(Command berth) {
  AddHub(berth.Sub("hub", "Run the hub: registry, placement and addons"));
  AddToken(berth.Sub("token", "Accept a cluster, and print its join token"));
}

}  // namespace berth::cli
