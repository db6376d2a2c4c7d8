// The commands hub and token.
#include "base/file.h"
#include "base/pki.h"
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
  std::string addon_credential_lifetime = "8h";
  std::string api_server_url;
  std::string api_server_ca;
};

// The hub's API server as other clusters reach it, as far as the flags and the kubeconfig tell.
Result<kube::Server> PublicServer(const HubFlags& flags) {
  BERTH_ASSIGN(const kube::Config config, flags.daemon.cluster.Find());
  kube::Server server = config.server;
  // A pod's address for its own API server means another one in every other cluster.
  const std::string service = kube::ConfigSources::FromEnvironment("", "").service_host;
  if (!service.empty() && server.url.find(service) != std::string::npos) server.url.clear();
  if (!flags.api_server_url.empty()) server = {flags.api_server_url, server.authority};
  if (!flags.api_server_ca.empty()) {
    // Go's clients skip a certificate that follows a byte-order mark.
    BERTH_ASSIGN(server.authority, ReadTokenFile(flags.api_server_ca));
    BERTH_TRY(Within(flags.api_server_ca, pki::Inspect(server.authority).status()));
    if (server.authority.find("PRIVATE KEY") != std::string::npos) {
      return Invalid("{} holds a private key, which every addon would be sent",
                     flags.api_server_ca);
    }
  }
  return server;
}

Status RunHub(const HubFlags& flags) {
  hub::Options options{{flags.controllers.begin(), flags.controllers.end()},
                       flags.grpc_address,
                       DurationOf(flags.certificate_lifetime),
                       DurationOf(flags.addon_credential_lifetime)};
  BERTH_ASSIGN(options.api_server, PublicServer(flags));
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
  AddDuration(command, "--addon-credential-lifetime", flags.addon_credential_lifetime,
              "How long an addon's token or certificate lasts");
  command.Add("--api-server-url", flags.api_server_url, "This API server, as addons reach it")
      .Check([](const std::string& url) {
        return url.starts_with("https://") ? "" : "must start with https://";
      });
  command.Add("--api-server-ca", flags.api_server_ca, "A PEM file with the CA of that address");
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
