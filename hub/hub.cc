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

// The parts that deal with the clusters themselves.
void AddRegistry(Assembly& hub, pki::KeyPair authority, const Options& options) {
  Caches& caches = hub.caches;
  hub.informers.insert({&caches.installations, &caches.works});
  auto clusters = std::make_unique<ClusterController>(hub.client, caches);
  auto works = std::make_unique<WorkController>(hub.client, caches);
  const FleetServer::Parts parts{
      hub.Keep<Enrolment>(hub.client, caches.clusters, std::move(authority),
                          options.certificate_lifetime),
      *clusters, *works, hub.Keep<Inventories>(hub), hub.monitor};
  hub.controllers.push_back(std::move(clusters));
  hub.controllers.push_back(std::move(works));
  hub.controllers.push_back(MakeClusterSetController(hub.client, caches));
  hub.controllers.push_back(MakeBindingController(hub.client, caches));
  hub.servers.emplace_back(
      [parts, &options] { return FleetServer::Start(options.grpc_address, parts); });
}

}  // namespace

Status Run(kube::Client& client, const Options& options, Monitor& monitor,
           const std::stop_token& stop) {
  bool beside_ocm = false;
  if (options.controllers.empty()) {
    BERTH_ASSIGN(beside_ocm,
                 kube::Persist("looking for OCM", stop, [&] { return RunsOcm(client); }));
  }
  if (beside_ocm) log::Info("OCM runs here, so Berth takes only the Placements that OCM skips");
  const auto runs = [&](const std::string& name) {
    if (!options.controllers.empty()) return options.controllers.contains(name);
    return !beside_ocm || name == "placement";
  };

  Assembly hub(client, monitor, options.placement, beside_ocm);
  if (runs("registry") || runs("addons") || runs("fleetjobs")) {
    BERTH_TRY(kube::Persist("installing CRDs", stop, [&] { return InstallCrds(client, stop); }));
  }
  if (runs("placement")) AddPlacement(hub);
  if (runs("fleetjobs")) AddFleetJobs(hub, options.placement);
  if (runs("addons")) AddAddons(hub);
  if (runs("registry")) {
    BERTH_ASSIGN(pki::KeyPair authority,
                 kube::Persist("preparing the CA", stop, [&] { return EnsureAuthority(client); }));
    AddRegistry(hub, std::move(authority), options);
  }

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

  do {
    const Status swept = runs("registry") ? DeleteOldTokens(client, stop) : Status();
    if (!swept.ok()) log::Warn("deleting old join tokens: {}", Message(swept));
  } while (Sleep(stop, 1h));
  return {};
}

}  // namespace berth::hub
