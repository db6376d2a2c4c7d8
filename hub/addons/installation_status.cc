#include "hub/addons/installation_status.h"

#include "api/addon_names.h"
#include "hub/delivery/work_status.h"
#include "hub/rollout/work_health.h"

namespace berth::hub::addons {
namespace {

using rollout::Stage;

api::Condition Configured(const Assignment& assignment, const Status& refusal, bool has_configs) {
  const std::string& held = assignment.held_because;
  if (!refusal.ok() || assignment.faulty) {
    return {"Configured", false, "ConfigurationsNotConfigured",
            refusal.ok() ? held : Message(refusal)};
  }
  if (!held.empty()) return {"Configured", has_configs, api::kAwaitingRolloutReason, held};
  return {"Configured", true, "ConfigurationsConfigured", "the template is rendered"};
}

api::Condition ManifestApplied(const Json& work) {
  const Json& applied = rollout::CurrentCondition(work, "Applied");
  if (applied.IsNull()) {
    return {"ManifestApplied", std::nullopt, "WorkNotApplied", "waiting for the cluster's link"};
  }
  const bool done = applied["status"].Text() == "True";
  return {"ManifestApplied", done, done ? "AddonManifestApplied" : "AddonManifestAppliedFailed",
          applied["message"].Text()};
}

api::Condition Progressing(Stage stage, const std::string& why) {
  if (stage == Stage::kSucceeded)
    return {"Progressing", false, "Completed", "it runs as configured"};
  if (stage == Stage::kFailed) return {"Progressing", false, "Failed", why};
  return {"Progressing", true, "Progressing", why};
}

api::Condition Supported(const Json& addon, const Json& installation, const Configs& configs,
                         const Rendering& rendering) {
  std::vector<std::string> unsupported = rendering.unsupported;
  for (const Config& config : configs) {
    if (!config.object) unsupported.push_back("the config " + config.Id());
  }
  if (!addon["spec"]["addOnConfiguration"]["crdName"].Empty()) {
    unsupported.emplace_back("the addon's spec.addOnConfiguration");
  }
  // OCM's schema fills the default in.
  const std::string ns = installation["spec"]["installNamespace"].TextOr(kDefaultNamespace);
  if (ns != kDefaultNamespace && ns != rendering.install_namespace) {
    unsupported.emplace_back("spec.installNamespace (use an AddOnDeploymentConfig)");
  }
  return SupportCondition(unsupported);
}

Json Description(const Json& addon) {
  Json supported = Json::Array();
  for (const api::Kind* kind : {&api::kAddOnDeploymentConfig, &api::kAddOnTemplate}) {
    supported.Push({{"group", kind->group}, {"resource", kind->plural}});
  }
  const Json& meta = addon["spec"]["addOnMeta"];
  return {
      {"supportedConfigs", supported},
      {"healthCheck", {{"mode", "Customized"}}},
      {"addOnMeta",
       {{"displayName", meta["displayName"].Text()}, {"description", meta["description"].Text()}}}};
}

Json References(const Configs& desired, const Json& before, bool done) {
  Json references = WriteReferences(desired, before, {"lastAppliedConfig"}, done);
  // OCM's schema requires these, which are older than desiredConfig.
  for (Json& reference : references.Items()) {
    const Json referent = reference["desiredConfig"];
    for (const char* field : {"name", "namespace"}) {
      if (!referent[field].IsNull()) reference.At(field) = referent[field];
    }
  }
  return references;
}

}  // namespace

std::string ConfigHashes(const Configs& configs) {
  Json hashes = Json::Object();
  for (const Config& config : configs) hashes.At(config.Id()) = config.hash;
  return hashes.Dump();
}

Json InstallationStatus(const Json& addon, const Json& installation, const Assignment& assignment,
                        const Delivery& delivery, bool cluster_is_up, Time now) {
  const Json& references = installation["status"]["configReferences"];
  const Configs before = ReadReferences(references, "desiredConfig");
  const Configs& desired = assignment.configs.empty() ? before : assignment.configs;
  Json status = Description(addon);
  std::vector<api::Condition> conditions{
      Configured(assignment, delivery.refusal, !desired.empty())};
  if (delivery.rendering) {
    status.At("namespace") = delivery.rendering->install_namespace;
    conditions.push_back(Supported(addon, installation, desired, *delivery.rendering));
  }

  static const Json kNone;
  const Json& work = delivery.work ? *delivery.work : kNone;
  rollout::Health health = rollout::JudgeWork(work);
  if (!delivery.work) {
    health.available = {"Available", std::nullopt, "WorkNotFound", "nothing is delivered"};
  } else {
    conditions.push_back(ManifestApplied(work));
  }
  const bool was_unavailable =
      api::FindCondition(installation, "Available")["status"].Text() == "False";
  const bool sick = !health.available.status.value_or(!was_unavailable);
  if (!cluster_is_up) {
    health.available = {"Available", std::nullopt, "ManagedClusterUnavailable",
                        "the cluster is not available"};
  }
  conditions.push_back(health.available);

  const std::string& was = api::FindCondition(installation, "Progressing")["reason"].Text();
  const bool rolled_out = was == "Completed" && desired == before;
  const bool silent = !health.available.status;
  // Only success ends a failure. Silence does not, nor does a work that starts afresh.
  const bool failed = (was == "Failed" && desired == before) || (rolled_out && sick && silent);
  const bool delivered = api::Annotation(work, kConfigHashesAnnotation) == ConfigHashes(desired);
  std::optional<api::Condition> progress;
  if (!delivery.refusal.ok()) {
    progress = Progressing(Stage::kFailed, Message(delivery.refusal));
  } else if (failed && !(delivered && health.stage == Stage::kSucceeded)) {
    progress = Progressing(Stage::kFailed, delivered ? health.why : health.available.message);
  } else if (delivered) {
    // Pods come and go once it has rolled out. That is for Available to tell.
    const bool still = rolled_out && health.stage != Stage::kFailed;
    progress = Progressing(still ? Stage::kSucceeded : health.stage, health.why);
  }
  if (progress) conditions.push_back(*progress);
  Json all = api::WithConditions(installation, conditions, now);
  // Deadlines and minSuccessTime count from here, so a new version, a new reason or a recovery is a
  // transition too.
  const bool recovered = rolled_out && was_unavailable && !sick;
  if (progress && (desired != before || progress->reason != was || recovered)) {
    for (Json& condition : all.Items()) {
      if (condition["type"].Text() == "Progressing")
        condition.At("lastTransitionTime") = FormatTime(now);
    }
  }
  status.At("conditions") = std::move(all);
  status.At("configReferences") =
      References(desired, references, progress && progress->reason == "Completed");
  return status;
}

}  // namespace berth::hub::addons
