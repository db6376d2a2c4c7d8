#include <algorithm>

#include "api/addon_names.h"
#include "hub/addons/addon_rollout.h"
#include "hub/addons/controllers.h"
#include "hub/rollout/writes.h"

namespace berth::hub::addons {
namespace {

// Says whose configs and rollout still govern a cluster that is in no decision during an outage.
constexpr const char* kPlacementAnnotation = "berth.sh/placement";
constexpr const char* kNoAutomaticInstalls =
    "addon.open-cluster-management.io/disable-automatic-installation";

bool IsByPlacement(const Json& installation) {
  return !api::Label(installation, api::kInstalledByPlacementLabel).empty();
}

// A ManagedClusterAddOn's annotations, where null stands for none.
Json Notes(const Json& placement_key, const Json& group) {
  return {{kPlacementAnnotation, placement_key}, {rollout::kGroupAnnotation, group}};
}

// An addon with a manager of its own is installed, and no more.
Json UntemplatedStatus(const Json& addon) {
  Json progressions = Json::Array();
  for (const Json& placement : InstallPlacements(addon)) {
    if (placement["configs"].Empty() &&
        placement["rolloutStrategy"]["type"].TextOr("All") == "All") {
      continue;
    }
    const api::Condition condition{
        "Progressing", false, "ConfigurationUnsupported",
        "Berth acts on configs and rolloutStrategy only for template addons"};
    progressions.Push({{"namespace", placement["namespace"]},
                       {"name", placement["name"]},
                       {"conditions", api::WithConditions({}, {condition}, api::Created(addon))}});
  }
  if (progressions.Empty() && InstallPlacements(addon).empty()) return {};
  return {{"installProgressions", progressions}};
}

class InstallController : public Controller {
 public:
  InstallController(Assembly& hub, Shared& shared)
      : Controller("addon", 4, hub.client, hub.caches), view_(hub.view), shared_(shared) {
    caches_.addons.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      const bool same_spec = before && after && api::Generation(*before) == api::Generation(*after);
      queue_.AddAfter(api::Name(after ? *after : *before), same_spec ? burst_delay_() : 0s);
    });
    caches_.installations.OnTouch(
        [this](const Json& installation) { Soon(api::Name(installation)); });
    const auto all_soon = [this](const auto& /*cause*/) {
      for (const ObjectPointer& addon : caches_.addons.List()) Soon(api::Name(*addon));
    };
    caches_.templates.OnTouch(all_soon);
    shared.deployment_configs.OnTouch(all_soon);
    rollout::OnStandingChange(caches_, all_soon);
    rollout::OnPlacementChange(caches_, [this](const std::string& key) {
      for (const ObjectPointer& addon : caches_.addons.List()) {
        if (std::ranges::count(InstallPlacements(*addon), key, PlacementKey) > 0) {
          Soon(api::Name(*addon));
        }
      }
    });
  }

 private:
  void Soon(const std::string& addon) { queue_.AddAfter(addon, burst_delay_()); }

  kube::Outcome Reconcile(const std::string& name) override {
    const ObjectPointer addon = caches_.addons.Get(name);
    if (!addon || api::IsDeleting(*addon)) {
      shared_.assignments.Set(name, {});
      return kube::Finished();
    }
    rollout::Writes writes;
    Installations installations;
    for (const ObjectPointer& installation : shared_.installations_by_addon.List(name)) {
      const ObjectPointer cluster = caches_.clusters.Get(api::Namespace(*installation));
      if (IsByPlacement(*installation) && cluster && IsDisabled(*cluster, name)) {
        Uninstall(installation, writes);
      } else {
        installations[api::Namespace(*installation)] = installation;
      }
    }
    rollout::Division division = Divide(*addon, installations);
    FollowPlacements(addon, division, installations, writes);

    std::optional<Time> revisit;
    const Json status = IsTemplateDriven(*addon)
                            ? RollOut(*addon, std::move(division), installations, revisit)
                            : UntemplatedStatus(*addon);
    writes.emplace_back(
        [&] { return client_.PatchStatus(api::kClusterManagementAddOn, *addon, status); });
    queue_.AddAfter(name, rollout::NextVisit(revisit));
    return kube::Finished(rollout::RunAll(writes));
  }

  static bool IsDisabled(const Json& cluster, const std::string& addon) {
    return api::Annotation(cluster, api::AddOnDisabledAnnotation(addon)) == "true";
  }

  rollout::Division Divide(const Json& addon, const Installations& installations) {
    std::vector<rollout::PlacementRef> placements;
    for (const Json& placement : InstallPlacements(addon)) {
      placements.push_back({PlacementKey(placement), placement["rolloutStrategy"]});
    }
    std::map<std::string, rollout::Presence> present;
    for (const auto& [cluster, installation] : installations) {
      if (!api::IsDeleting(*installation)) {
        present[cluster] = {api::Annotation(*installation, kPlacementAnnotation),
                            api::Annotation(*installation, rollout::kGroupAnnotation)};
      }
    }
    const auto welcome = [&](const Json& cluster) {
      return !IsDisabled(cluster, api::Name(addon)) &&
             api::Annotation(cluster, kNoAutomaticInstalls) != "true";
    };
    return rollout::Divide(placements, present, welcome, caches_, view_);
  }

  void FollowPlacements(const ObjectPointer& addon, const rollout::Division& division,
                        const Installations& installations, rollout::Writes& writes) {
    for (size_t index = 0; index < division.lanes.size(); ++index) {
      const std::string key = PlacementKey(InstallPlacements(*addon)[index]);
      const rollout::Lane& lane = division.lanes[index];
      for (const rollout::Member& member : lane.members) {
        const auto known = installations.find(member.cluster);
        if (known != installations.end()) {
          Record(known->second, Notes(key, lane.GroupNote(member, *known->second)), writes);
          continue;
        }
        writes.emplace_back([this, addon, cluster = member.cluster,
                             notes = Notes(key, lane.GroupNote(member, {}))] {
          return Install(*addon, cluster, notes);
        });
      }
    }
    for (const std::string& cluster : division.left_out) {
      const ObjectPointer& installation = installations.at(cluster);
      if (IsByPlacement(*installation)) {
        Uninstall(installation, writes);
      } else {
        Record(installation, Notes({}, {}), writes);
      }
    }
  }

  // Returns the addon's status.
  Json RollOut(const Json& addon, rollout::Division division, const Installations& installations,
               std::optional<Time>& revisit) {
    const auto earlier = shared_.assignments.Of(api::Name(addon));
    AddonRollout visit(addon, installations, *earlier,
                       {caches_.templates, shared_.deployment_configs}, Now());
    const std::span<const Json> placements = InstallPlacements(addon);
    for (size_t index = 0; index < placements.size(); ++index) {
      visit.AddLane(placements[index], std::move(division.lanes[index]));
    }
    for (const std::string& cluster : division.left_out) {
      if (!IsByPlacement(*installations.at(cluster))) visit.AddByHand(cluster);
    }
    for (const std::string& cluster : division.in_doubt) {
      const Json& installation = *installations.at(cluster);
      const bool placed = IsByPlacement(installation) ||
                          !api::Annotation(installation, kPlacementAnnotation).empty();
      if (placed && !placements.empty()) {
        visit.AddInDoubt(cluster);
      } else {
        visit.AddByHand(cluster);
      }
    }
    shared_.assignments.Set(api::Name(addon), visit.TakeAssignments());
    revisit = visit.revisit();
    return visit.AddonStatus();
  }

  Status Install(const Json& addon, const std::string& cluster, const Json& notes) {
    Json made = api::NewObject(api::kManagedClusterAddOn, cluster, api::Name(addon));
    Json& metadata = made.At("metadata");
    metadata.At("ownerReferences") = api::OwnedBy(api::kClusterManagementAddOn, addon);
    metadata.At("labels").At(api::kInstalledByPlacementLabel) = "true";
    for (const auto& [key, note] : notes.Members()) {
      if (!note.IsNull()) metadata.At("annotations").At(key) = note;
    }
    made.At("spec") = Json::Object();
    return client_.Create(api::kManagedClusterAddOn, made).status();
  }

  void Record(const ObjectPointer& installation, const Json& notes, rollout::Writes& writes) {
    rollout::Mark(client_, api::kManagedClusterAddOn, installation, {{"annotations", notes}},
                  writes);
  }

  void Uninstall(const ObjectPointer& installation, rollout::Writes& writes) {
    if (api::IsDeleting(*installation)) return;
    writes.emplace_back(
        [this, installation] { return client_.Delete(api::kManagedClusterAddOn, *installation); });
  }

  FleetView& view_;
  rollout::BurstDelay burst_delay_{caches_.clusters};
  Shared& shared_;
};

}  // namespace

std::unique_ptr<Controller> MakeInstallController(Assembly& hub, Shared& shared) {
  return std::make_unique<InstallController>(hub, shared);
}

}  // namespace berth::hub::addons
