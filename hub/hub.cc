#include "hub/hub.h"

#include <list>

#include "hub/addons/deploy_controller.h"
#include "hub/addons/install_controller.h"
#include "hub/crds.h"
#include "hub/fleet_server.h"
#include "hub/placement/placement_controller.h"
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
struct Registry {
  Registry(kube::Client& client, Caches& caches, pki::KeyPair authority, const Options& options)
      : enrolment(client, caches.clusters, std::move(authority), options.certificate_lifetime),
        clusters(client, caches),
        works(client, caches),
        inventories(client, caches) {}

  Enrolment enrolment;
  ClusterController clusters;
  WorkController works;
  Inventories inventories;
};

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

  Caches caches(client);
  std::vector<kube::InformerBase*> needed{&caches.clusters,   &caches.sets,      &caches.bindings,
                                          &caches.placements, &caches.decisions, &caches.scores};
  if (runs("registry") || runs("addons")) {
    BERTH_TRY(kube::Persist("installing CRDs", stop, [&] { return InstallCrds(client, stop); }));
    needed.insert(needed.end(),
                  {&caches.addons, &caches.templates, &caches.installations, &caches.works});
  }

  FleetView view(caches);
  std::vector<std::unique_ptr<Controller>> controllers;
  std::optional<Registry> registry;
  if (runs("placement"))
    controllers.push_back(MakePlacementController(client, caches, view, beside_ocm));
  if (runs("addons")) {
    controllers.push_back(MakeInstallController(client, caches, view));
    controllers.push_back(MakeDeployController(client, caches, view));
  }
  if (runs("registry")) {
    BERTH_ASSIGN(pki::KeyPair authority,
                 kube::Persist("preparing the CA", stop, [&] { return EnsureAuthority(client); }));
    registry.emplace(client, caches, std::move(authority), options);
    controllers.push_back(MakeClusterSetController(client, caches));
    controllers.push_back(MakeBindingController(client, caches));
  }

  const kube::RunningInformers informers(needed);
  if (!informers.AwaitSync(stop)) return {};
  std::list<kube::Workers> workers;
  for (const auto& controller : controllers) workers.push_back(controller->Start());
  std::unique_ptr<FleetServer> server;
  if (registry) {
    workers.push_back(registry->clusters.Start());
    workers.push_back(registry->works.Start());
    BERTH_ASSIGN(server, FleetServer::Start(options.grpc_address,
                                            {registry->enrolment, registry->clusters,
                                             registry->works, registry->inventories, monitor}));
  }
  monitor.ready = true;
  log::Info("the hub is running");

  do {
    const Status swept = registry ? DeleteOldTokens(client, stop) : Status();
    if (!swept.ok()) log::Warn("deleting old join tokens: {}", Message(swept));
  } while (Sleep(stop, 1h));
  return {};
}

}  // namespace berth::hub
