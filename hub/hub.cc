#include "hub/hub.h"

#include <list>

#include "hub/crds.h"
#include "hub/fleet_server.h"
#include "hub/parts.h"
#include "hub/registry/cluster_sets.h"
#include "hub/registry/join_tokens.h"
#include "kube/persist.h"

namespace berth::hub {
namespace {

// CRDs alone do not show it, since they stay behind when OCM is removed.
Result<bool> RunsOcm(kube::Client& client) {
  BERTH_ASSIGN(const Json managers, client.Find({api::kClusterManager}));
  return !managers["items"].Empty();
}

// Returns at `stop`, or with an error once OCM is installed, so that the hub starts again beside
// it.
Status WatchForOcm(kube::Client& client, const std::stop_token& stop) {
  while (Sleep(stop, 5s)) {
    if (!RunsOcm(client).value_or(false)) continue;
    return Error(Code::kAborted,
                 "OCM has been installed here: start the hub again to run beside it");
  }
  return {};
}

// Chores that are done at the start, and then every hour.
using Chores = std::vector<std::function<Status()>>;

void DoChores(const std::stop_token& stop, const Chores& chores) {
  do {
    for (const auto& chore : chores) {
      if (const Status done = chore(); !done.ok()) log::Warn("{}", Message(done));
    }
  } while (Sleep(stop, 1h));
}

FleetServer::Management AddManagement(Assembly& hub, Issuer issuer) {
  auto& works = hub.Add<WorkController>(hub.client, hub.caches);
  auto& registrar = hub.Add<Registrar>(
      hub.client, hub.caches, std::move(issuer),
      [&works](const std::string& cluster) { works.AnnounceRegistrations(cluster); });
  hub.informers.insert({&hub.caches.installations, &hub.caches.works});
  hub.informers.merge(registrar.Informers());
  hub.controllers.push_back(MakeClusterSetController(hub.client, hub.caches));
  hub.controllers.push_back(MakeBindingController(hub.client, hub.caches));
  return {hub.Add<ClusterController>(hub.client, hub.caches), works, registrar};
}

// The parts that deal with the clusters themselves. Beside OCM, only identities and inventories.
Status AddRegistry(Assembly& hub, const Options& options, Chores& chores,
                   const std::stop_token& stop) {
  kube::Client& client = hub.client;
  BERTH_ASSIGN(const pki::KeyPair authority,
               kube::Persist("preparing the CA", stop, [&] { return EnsureAuthority(client); }));
  chores.emplace_back([&client, stop] {
    return Within("deleting old join tokens", DeleteOldTokens(client, stop));
  });

  Roster* roster = nullptr;
  std::optional<FleetServer::Management> management;
  if (hub.beside_ocm) {
    auto& guests = hub.Keep<GuestRoster>(client);
    hub.informers.insert(&guests.informer());
    chores.emplace_back(
        [&guests] { return Within("forgetting removed clusters", guests.Sweep()); });
    roster = &guests;
  } else {
    BERTH_ASSIGN(const kube::Server server,
                 kube::Persist("finding the API server's address", stop,
                               [&] { return CompleteServer(client, options.api_server); }));
    management.emplace(
        AddManagement(hub, {client, server, options.addon_credential_lifetime, authority.key}));
    roster = &hub.Keep<OwnRoster>(client);
  }
  const FleetServer::Parts parts{hub.Keep<Enrolment>(client, hub.caches.clusters, *roster,
                                                     authority, options.certificate_lifetime),
                                 hub.Keep<Inventories>(hub), hub.monitor, management, hub.services};
  hub.servers.emplace_back(
      [parts, &options] { return FleetServer::Start(options.grpc_address, parts); });
  return {};
}

}  // namespace

Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop) {
  bool beside_ocm = false;
  if (options.controllers.empty()) {
    BERTH_ASSIGN(beside_ocm,
                 kube::Persist("looking for OCM", stop, [&] { return RunsOcm(client); }));
  }
  if (beside_ocm) log::Info("OCM runs here, and keeps its clusters, addons, works and Placements");
  const auto runs = [&](const std::string& name) {
    if (!options.controllers.empty()) return options.controllers.contains(name);
    return !beside_ocm || name != "addons";
  };

  Assembly hub(client, monitor, beside_ocm);
  if (runs("registry") || runs("addons") || runs("fleetjobs")) {
    BERTH_TRY(kube::Persist("installing CRDs", stop,
                            [&] { return InstallCrds(client, beside_ocm, stop); }));
  }
  if (runs("placement")) AddPlacement(hub, options.placement);
  if (runs("fleetjobs")) AddFleetJobs(hub, options.placement);
  if (runs("addons")) AddAddons(hub);
  Chores chores;
  if (runs("registry")) BERTH_TRY(AddRegistry(hub, options, chores, stop));

  const kube::RunningInformers informers({hub.informers.begin(), hub.informers.end()});
  if (!informers.AwaitSync(stop)) return {};
  std::list<kube::Workers> workers;
  for (const auto& controller : hub.controllers) workers.push_back(controller->Start());
  std::vector<std::shared_ptr<void>> servers;
  for (const Assembly::Opener& open : hub.servers) {
    BERTH_ASSIGN(servers.emplace_back(), open());
  }
  monitor.ready = true;
  log::Info("the hub is running");

  if (options.controllers.empty() && !beside_ocm) {
    const std::jthread housekeeping(DoChores, std::cref(chores));
    return WatchForOcm(client, stop);
  }
  DoChores(stop, chores);
  return {};
}

}  // namespace berth::hub
