#include "hub/addons/deploy_controller.h"

#include "api/ocm_names.h"
#include "base/crypto.h"
#include "hub/addons/addon_config.h"
#include "hub/addons/render.h"
#include "hub/delivery/work_status.h"
#include "hub/placement/decision_pages.h"

namespace berth::hub {
namespace {

// The server adds defaults to a spec, so it is compared by the hash of what was sent.
constexpr const char* kHashAnnotation = "berth.sh/rendered-sha256";

constexpr const char* kTemplateAnnotation = "berth.sh/template";

std::string WorkName(const std::string& addon) { return "addon-" + addon + "-deploy-0"; }

api::Condition DeliveryOf(const Json& work) {
  const Json& applied = api::FindCondition(work, "Applied");
  if (applied["observedGeneration"].Integer() != api::Generation(work)) {
    return {"ManifestApplied", std::nullopt, "WorkNotApplied", "waiting for the cluster's link"};
  }
  const bool done = applied["status"].Text() == "True";
  return {"ManifestApplied", done, done ? "AddonManifestApplied" : "AddonManifestAppliedFailed",
          applied["message"].Text()};
}

class DeployController : public Controller {
 public:
  DeployController(kube::Client& client, Caches& caches, FleetView& view)
      : Controller("addon installation", 8, client, caches), view_(view) {
    QueueChanges(caches.installations, queue_);
    caches.works.OnTouch([this](const Json& work) {
      const std::string& addon = api::OwnerOf(work, api::kManagedClusterAddOn)["name"].Text();
      if (!addon.empty()) queue_.Add(api::Namespace(work) + "/" + addon);
    });
    const auto queue_all = [this](const Json& /*object*/) {
      QueueAll(caches_.installations, queue_);
    };
    caches.addons.OnTouch(queue_all);
    caches.templates.OnTouch(queue_all);
    caches.decisions.OnTouch([this, queue_all](const Json& page) {
      if (ChoosesConfigs(PlacementKeyOf(page))) queue_all(page);
    });
    caches.placements.OnTouch([this, queue_all](const Json& placement) {
      if (ChoosesConfigs(api::Key(placement))) queue_all(placement);
    });
    caches.clusters.OnTouch([this](const Json& cluster) {
      QueueAll(caches_.installations, queue_, api::Name(cluster) + "/");
    });
  }

 private:
  bool ChoosesConfigs(const std::string& placement_key) const {
    for (const ObjectPointer& addon : caches_.addons.List()) {
      for (const Json& placement : InstallPlacements(*addon)) {
        if (PlacementKey(placement) == placement_key && !placement["configs"].Empty()) return true;
      }
    }
    return false;
  }

  kube::Outcome Reconcile(const std::string& key) override {
    const auto [cluster, name] = api::SplitKey(key);
    const ObjectPointer installation = caches_.installations.Get(key);
    const ObjectPointer work = caches_.works.Get(cluster + "/" + WorkName(name));
    if (!installation || api::IsDeleting(*installation)) {
      const bool ours = work && !api::Annotation(*work, kHashAnnotation).empty();
      if (!ours || api::IsDeleting(*work)) return kube::Finished();
      return kube::Finished(client_.Delete(api::kManifestWork, *work));
    }

    const ObjectPointer addon = caches_.addons.Get(name);
    const bool addon_lives = addon && !api::IsDeleting(*addon);
    const Json& owner = api::OwnerOf(*installation, api::kClusterManagementAddOn);
    if (!owner.IsNull() && (!addon_lives || owner["uid"].Text() != api::Uid(*addon))) {
      return kube::Finished(DeleteIfOwnerIsGone(*installation, owner));
    }
    if (!addon_lives) {
      return Unconfigured(*installation, Invalid("there is no ClusterManagementAddOn {}", name));
    }
    if (owner.IsNull()) return kube::Finished(Adopt(*installation, *addon));
    return IsTemplateDriven(*addon) ? Deploy(*addon, *installation, work) : kube::Finished();
  }

  Status DeleteIfOwnerIsGone(const Json& installation, const Json& owner) {
    // The cache may simply not have the owner yet.
    BERTH_ASSIGN(const Json addon,
                 client_.Find({api::kClusterManagementAddOn, "", api::Name(installation)}));
    if (api::Uid(addon) == owner["uid"].Text() && !api::IsDeleting(addon)) return {};
    return client_.Delete(api::kManagedClusterAddOn, installation);
  }

  Status Adopt(const Json& installation, const Json& addon) {
    Json owners = installation["metadata"]["ownerReferences"];
    const bool alone = owners.Empty();
    owners.Push(api::OwnedBy(api::kClusterManagementAddOn, addon).Items().front())
        .At("controller") = alone;
    return client_
        .PatchUnchanged(api::kManagedClusterAddOn, installation,
                        {{"metadata", {{"ownerReferences", owners}}}})
        .status();
  }

  kube::Outcome Deploy(const Json& addon, const Json& installation, const ObjectPointer& work) {
    const Result<std::string> chosen =
        ChooseTemplate(addon, installation, work ? api::Annotation(*work, kTemplateAnnotation) : "",
                       caches_.decisions, view_);
    if (!chosen.ok()) return Unconfigured(installation, chosen.status());
    const Result<Rendering> rendering = RenderFor(*chosen, installation);
    if (!rendering.ok()) return Unconfigured(installation, rendering.status());
    if (work && api::IsDeleting(*work)) return kube::Finished();  // Its end queues this again.

    const Result<Json> written = WriteWork(installation, *chosen, rendering->work_spec, work);
    if (absl::IsInvalidArgument(written.status()))
      return Unconfigured(installation, written.status());
    BERTH_TRY(written.status());
    const Json conditions = api::WithConditions(
        installation,
        {{"Configured", true, "ConfigurationsConfigured", "the template is rendered"},
         DeliveryOf(*written),
         SupportCondition(rendering->unsupported)},
        Now());
    return kube::Finished(client_.PatchStatus(
        api::kManagedClusterAddOn, installation,
        {{"conditions", conditions}, {"namespace", rendering->install_namespace}}));
  }

  Result<Rendering> RenderFor(const std::string& name, const Json& installation) const {
    const ObjectPointer chosen = caches_.templates.Get(name);
    if (!chosen) return Invalid("there is no AddOnTemplate {}", name);
    return Within("AddOnTemplate " + name,
                  Render(*chosen, api::Name(installation), api::Namespace(installation)));
  }

  Result<Json> WriteWork(const Json& installation, const std::string& template_name,
                         const Json& spec, const ObjectPointer& present) {
    // With the generation that this write will give, so that an edit by hand shows too.
    const auto stamp = [hash = Sha256Hex(template_name + spec.Dump())](int64_t generation) {
      return fmt::format("{}/{}", hash, generation);
    };
    if (present && api::Annotation(*present, kHashAnnotation) == stamp(api::Generation(*present)) &&
        api::OwnerOf(*present, api::kManagedClusterAddOn)["uid"].Text() == api::Uid(installation)) {
      return *present;
    }
    Json work = present ? *present
                        : api::NewObject(api::kManifestWork, api::Namespace(installation),
                                         WorkName(api::Name(installation)));
    Json& metadata = work.At("metadata");
    metadata.At("ownerReferences") = api::OwnedBy(api::kManagedClusterAddOn, installation);
    metadata.At("labels").At(api::kAddOnNameLabel) = api::Name(installation);
    metadata.At("annotations").At(kHashAnnotation) = stamp(api::Generation(work) + 1);
    metadata.At("annotations").At(kTemplateAnnotation) = template_name;
    work.At("spec") = spec;
    if (!present) return client_.Create(api::kManifestWork, work);

    BERTH_ASSIGN(const Json updated, client_.Update(api::kManifestWork, work));
    if (api::Generation(updated) > api::Generation(work)) return updated;
    const Json annotations{{kHashAnnotation, stamp(api::Generation(updated))}};
    return client_.PatchUnchanged(api::kManifestWork, updated,
                                  {{"metadata", {{"annotations", annotations}}}});
  }

  kube::Outcome Unconfigured(const Json& installation, const Status& cause) {
    const Json conditions = api::WithConditions(
        installation, {{"Configured", false, "ConfigurationsNotConfigured", Message(cause)}},
        Now());
    return kube::Finished(
        client_.PatchStatus(api::kManagedClusterAddOn, installation, {{"conditions", conditions}}));
  }

  FleetView& view_;
};

}  // namespace

std::unique_ptr<Controller> MakeDeployController(kube::Client& client, Caches& caches,
                                                 FleetView& view) {
  return std::make_unique<DeployController>(client, caches, view);
}

}  // namespace berth::hub
