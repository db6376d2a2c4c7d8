#include "hub/addons/install_controller.h"

#include "hub/addons/addon_config.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

constexpr const char* kByPlacementLabel = "berth.sh/installed-by-placement";

class InstallController : public Controller {
 public:
  InstallController(kube::Client& client, Caches& caches, FleetView& view)
      : Controller("addon", 2, client, caches), view_(view) {
    QueueChanges(caches.addons, queue_);
    caches.placements.OnTouch([this](const Json& placement) { QueueUsersOf(api::Key(placement)); });
    caches.decisions.OnTouch([this](const Json& page) { QueueUsersOf(PlacementKeyOf(page)); });
    caches.clusters.OnTouch([this](const Json& /*cluster*/) { QueueAll(caches_.addons, queue_); });
    caches.installations.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      if (!before || !after) queue_.Add(api::Name(after ? *after : *before));
    });
  }

 private:
  void QueueUsersOf(const std::string& placement_key) {
    for (const ObjectPointer& addon : caches_.addons.List()) {
      for (const Json& placement : InstallPlacements(*addon)) {
        if (PlacementKey(placement) == placement_key) queue_.Add(api::Name(*addon));
      }
    }
  }

  kube::Outcome Reconcile(const std::string& name) override {
    const ObjectPointer addon = caches_.addons.Get(name);
    if (!addon || api::IsDeleting(*addon) || InstallPlacements(*addon).empty() ||
        api::Annotation(*addon, "addon.open-cluster-management.io/lifecycle") == "self") {
      return kube::Finished();
    }
    std::set<std::string> selected;
    for (const Json& placement : InstallPlacements(*addon)) {
      selected.merge(StoredSelection(caches_.decisions, PlacementKey(placement)));
    }
    // One cluster's failure must not hold up the others.
    Status status;
    for (const std::string& cluster : selected) status.Update(Install(*addon, cluster));
    status.Update(UninstallFromOthers(*addon, selected));
    BERTH_TRY(status);
    // A renewed score or a new binding can make a removal sure without changing any decision.
    return kube::Next{1min};
  }

  Status Install(const Json& addon, const std::string& cluster_name) {
    const ObjectPointer cluster = caches_.clusters.Get(cluster_name);
    if (!cluster || api::IsDeleting(*cluster) ||
        !api::HasTrueCondition(*cluster, "HubAcceptedManagedCluster") ||
        caches_.installations.Get(cluster_name + "/" + api::Name(addon))) {
      return {};
    }
    Json made = api::NewObject(api::kManagedClusterAddOn, cluster_name, api::Name(addon));
    made.At("metadata").At("ownerReferences") = api::OwnedBy(api::kClusterManagementAddOn, addon);
    made.At("metadata").At("labels").At(kByPlacementLabel) = "true";
    made.At("spec") = Json::Object();
    return client_.Create(api::kManagedClusterAddOn, made).status();
  }

  Status UninstallFromOthers(const Json& addon, const std::set<std::string>& selected) {
    std::map<std::string, ObjectPointer> surplus;
    std::set<std::string> unwanted;
    for (const ObjectPointer& installation : caches_.installations.List()) {
      const std::string& cluster = api::Namespace(*installation);
      if (api::Name(*installation) == api::Name(addon) && !selected.contains(cluster) &&
          !api::Label(*installation, kByPlacementLabel).empty() &&
          !api::IsDeleting(*installation)) {
        surplus[cluster] = installation;
        unwanted.insert(cluster);
      }
    }
    for (const Json& placement : InstallPlacements(addon)) {
      if (!unwanted.empty()) unwanted = view_.LeftOut(PlacementKey(placement), std::move(unwanted));
    }
    Status status;
    for (const std::string& cluster : unwanted) {
      status.Update(client_.Delete(api::kManagedClusterAddOn, *surplus[cluster]));
    }
    return status;
  }

  FleetView& view_;
};

}  // namespace

std::unique_ptr<Controller> MakeInstallController(kube::Client& client, Caches& caches,
                                                  FleetView& view) {
  return std::make_unique<InstallController>(client, caches, view);
}

}  // namespace berth::hub
