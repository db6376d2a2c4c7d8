#include "api/ocm_names.h"
#include "hub/addons/controllers.h"
#include "hub/addons/deployment_config.h"
#include "hub/addons/installation_status.h"
#include "hub/addons/pre_delete.h"
#include "hub/rollout/lanes.h"
#include "hub/rollout/work_health.h"
#include "hub/rollout/writes.h"

namespace berth::hub::addons {
namespace {

// The hooks of the version that runs, since its template may be edited or deleted before they run.
constexpr const char* kHooksAnnotation = "berth.sh/pre-delete-hooks";

// An addon with a manager of its own runs its own hooks, under the same finalizer.
constexpr const char* kRunsHooksAnnotation = "berth.sh/runs-pre-delete-hooks";

bool HasHooksToRun(const Json& installation) {
  return api::HasFinalizer(installation, kPreDelete) &&
         !api::Annotation(installation, kRunsHooksAnnotation).empty();
}

std::string WorkPrefix(const std::string& addon) { return "addon-" + addon + "-"; }
std::string DeployWorkName(const std::string& addon) { return WorkPrefix(addon) + "deploy-0"; }
std::string HookWorkName(const std::string& addon) { return WorkPrefix(addon) + "pre-delete"; }

bool IsOwnedBy(const Json& work, const Json& installation) {
  return api::OwnerOf(work, api::kManagedClusterAddOn)["uid"].Text() == api::Uid(installation);
}

Json FrameOf(const Json& installation, const std::string& name) {
  Json work = api::NewObject(api::kManifestWork, api::Namespace(installation), name);
  // In a foreground deletion, the garbage collector would take an owned work before the hooks ran.
  work.At("metadata").At("ownerReferences") =
      HasHooksToRun(installation) ? Json::Array()
                                  : api::OwnedBy(api::kManagedClusterAddOn, installation);
  work.At("metadata").At("labels").At(api::kAddOnNameLabel) = api::Name(installation);
  return work;
}

Result<Rendering> RenderConfigs(const Configs& configs, const Json& installation) {
  Json settings;
  ObjectPointer addon_template;
  for (const Config& config : configs) {
    if (config.Is(api::kAddOnTemplate)) addon_template = config.object;
    if (config.Is(api::kAddOnDeploymentConfig)) MergeSettings(settings, (*config.object)["spec"]);
  }
  return Render(*addon_template, settings, api::Name(installation), api::Namespace(installation));
}

class DeployController : public Controller {
 public:
  DeployController(Assembly& hub, Shared& shared)
      : Controller("addon installation", 8, hub.client, hub.caches), shared_(shared) {
    QueueChanges(caches_.installations, queue_);
    shared.assignments.OnChange([this](const std::string& key) { queue_.Add(key); });
    caches_.works.OnTouch([this](const Json& work) {
      const std::string& addon = api::Label(work, api::kAddOnNameLabel);
      if (!addon.empty()) queue_.Add(api::Namespace(work) + "/" + addon);
    });
    caches_.addons.OnChange([this](const ObjectPointer& before, const ObjectPointer& after) {
      if (before && after && api::Uid(*before) == api::Uid(*after) &&
          api::Generation(*before) == api::Generation(*after)) {
        return;
      }
      const std::string& addon = api::Name(after ? *after : *before);
      for (const ObjectPointer& installation : shared_.installations_by_addon.List(addon)) {
        queue_.Add(api::Key(*installation));
      }
    });
    rollout::OnStandingChange(caches_, [this](const std::string& cluster) {
      QueueAll(caches_.installations, queue_, cluster + "/");
    });
  }

 private:
  kube::Outcome Reconcile(const std::string& key) override {
    const auto [cluster, name] = api::SplitKey(key);
    const ObjectPointer installation = caches_.installations.Get(key);
    if (installation && api::IsDeleting(*installation) && HasHooksToRun(*installation)) {
      return kube::Finished(RunHooks(*installation));
    }
    if (!installation || api::IsDeleting(*installation)) {
      BERTH_TRY(DeleteWork(cluster, HookWorkName(name)));
      return kube::Finished(DeleteWork(cluster, DeployWorkName(name)));
    }

    const ObjectPointer addon = caches_.addons.Get(name);
    const bool addon_lives = addon && !api::IsDeleting(*addon);
    const Json& owner = api::OwnerOf(*installation, api::kClusterManagementAddOn);
    if (!owner.IsNull() && (!addon_lives || owner["uid"].Text() != api::Uid(*addon))) {
      return kube::Finished(DeleteIfOwnerIsGone(*installation, owner));
    }
    if (!addon_lives) {
      return kube::Finished(
          SetCondition(*installation, {"Configured", false, "ConfigurationsNotConfigured",
                                       "there is no ClusterManagementAddOn " + name}));
    }
    if (owner.IsNull()) return kube::Finished(Adopt(*installation, *addon));
    return kube::Finished(IsTemplateDriven(*addon) ? Deploy(*addon, *installation) : Status());
  }

  ObjectPointer WorkOf(const Json& installation, const std::string& name) const {
    return caches_.works.Get(api::Namespace(installation) + "/" + name);
  }

  Status DeleteWork(const std::string& cluster, const std::string& name) {
    const ObjectPointer work = caches_.works.Get(cluster + "/" + name);
    if (!work || api::IsDeleting(*work) || !rollout::WorkSpec::WroteSome(*work)) return {};
    return client_.Delete(api::kManifestWork, *work);
  }

  Status DeleteIfOwnerIsGone(const Json& installation, const Json& owner) {
    // The cache may simply not have the owner yet.
    BERTH_ASSIGN(const Json addon,
                 client_.Find({api::kClusterManagementAddOn, "", api::Name(installation)}));
    if (api::Uid(addon) == owner["uid"].Text() &&
        (!api::IsDeleting(addon) || api::HasFinalizer(addon, "orphan"))) {
      return {};
    }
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

  Status SetCondition(const Json& installation, const api::Condition& condition) {
    return client_.PatchStatus(
        api::kManagedClusterAddOn, installation,
        {{"conditions", api::WithConditions(installation, {condition}, Now())}});
  }

  Status SetFinalizer(const Json& installation, bool wanted) {
    Json patch = api::FinalizerPatch(installation, kPreDelete, wanted);
    patch.At("metadata").At("annotations").At(kRunsHooksAnnotation) = wanted ? "true" : Json();
    return IgnoreNotFound(
        client_.PatchUnchanged(api::kManagedClusterAddOn, installation, patch).status());
  }

  // Wherever this returns early, a change that is under way queues it again.
  Status Deploy(const Json& addon, const Json& installation) {
    const std::string& cluster = api::Namespace(installation);
    const std::string& name = api::Name(installation);
    const auto assignments = shared_.assignments.Of(name);
    const auto found = assignments->find(cluster);
    if (found == assignments->end()) return {};
    const Assignment& assignment = found->second;
    if (assignment.addon_uid != api::Uid(addon) ||
        assignment.own_configs != installation["spec"]["configs"]) {
      return {};
    }
    BERTH_TRY(DeleteWork(cluster, HookWorkName(name)));
    Delivery delivery{.work = WorkOf(installation, DeployWorkName(name))};
    if (delivery.work && api::IsDeleting(*delivery.work)) return {};

    Status written;
    if (!assignment.configs.empty()) {
      Result<Rendering> rendering = RenderConfigs(assignment.configs, installation);
      if (!rendering.ok()) {
        delivery.refusal = rendering.status();
      } else if (rendering->hook_spec.IsNull() == HasHooksToRun(installation)) {
        return SetFinalizer(installation, !rendering->hook_spec.IsNull());
      } else {
        written = Deliver(installation, assignment.configs, *std::move(rendering), delivery);
        if (!rollout::IsRefusal(written)) BERTH_TRY(written);
        delivery.refusal = written;
      }
    }
    const bool up = rollout::IsUp(caches_.clusters.Get(cluster));
    BERTH_TRY(client_.PatchStatus(
        api::kManagedClusterAddOn, installation,
        InstallationStatus(addon, installation, assignment, delivery, up, Now())));
    return written;  // No event tells that a quota or an admission policy has changed.
  }

  Status Deliver(const Json& installation, const Configs& configs, Rendering rendering,
                 Delivery& delivery) {
    Json frame = FrameOf(installation, DeployWorkName(api::Name(installation)));
    frame.At("metadata").At("annotations") = {
        {kConfigHashesAnnotation, ConfigHashes(configs)},
        {kHooksAnnotation, rendering.hook_spec.IsNull() ? Json() : rendering.hook_spec.Dump()}};
    const rollout::WorkSpec spec(std::move(rendering.work_spec));
    BERTH_ASSIGN(delivery.work, spec.Write(client_, frame, delivery.work));
    delivery.rendering = std::move(rendering);
    return DeleteFurtherWorks(installation, *delivery.work);
  }

  // OCM spreads a large addon over deploy-0, deploy-1 and so on. Berth's one work takes over.
  Status DeleteFurtherWorks(const Json& installation, const Json& work) {
    if (rollout::CurrentCondition(work, "Applied")["status"].Text() != "True") return {};
    for (const ObjectPointer& other : caches_.works.List(fmt::format(
             "{}/{}deploy-", api::Namespace(work), WorkPrefix(api::Name(installation))))) {
      if (api::Name(*other) != api::Name(work) && IsOwnedBy(*other, installation) &&
          !api::IsDeleting(*other)) {
        BERTH_TRY(client_.Delete(api::kManifestWork, *other));
      }
    }
    return {};
  }

  Status RunHooks(const Json& installation) {
    const std::string& name = api::Name(installation);
    const ObjectPointer cluster = caches_.clusters.Get(api::Namespace(installation));
    const ObjectPointer deployed = WorkOf(installation, DeployWorkName(name));
    // Without its work the hooks have lost their accounts, and there is nothing left to clean up.
    Json hooks;
    if (deployed && !api::IsDeleting(*deployed)) {
      hooks = Json::Parse(api::Annotation(*deployed, kHooksAnnotation)).value_or(Json());
    }
    if (hooks.IsNull() || api::HasTrueCondition(installation, kHooksCompleted) || !cluster ||
        (api::IsDeleting(*cluster) && !rollout::IsUp(cluster))) {
      return SetFinalizer(installation, false);
    }
    const ObjectPointer present = WorkOf(installation, HookWorkName(name));
    if (present && api::IsDeleting(*present)) return {};
    const Result<ObjectPointer> work =
        rollout::WorkSpec(std::move(hooks))
            .Write(client_, FrameOf(installation, HookWorkName(name)), present);
    if (work.ok()) return SetCondition(installation, JudgeHooks(**work));
    if (rollout::IsRefusal(work.status())) {
      BERTH_TRY(SetCondition(installation, UnfinishedHooks(Message(work.status()))));
    }
    return work.status();
  }

  Shared& shared_;
};

}  // namespace

std::unique_ptr<Controller> MakeDeployController(Assembly& hub, Shared& shared) {
  return std::make_unique<DeployController>(hub, shared);
}

}  // namespace berth::hub::addons
