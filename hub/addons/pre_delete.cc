#include "hub/addons/pre_delete.h"

#include "hub/rollout/work_health.h"

namespace berth::hub::addons {
namespace {

const api::Kind* HookKind(const Json& manifest) {
  const Json& metadata = manifest["metadata"];
  if (metadata["annotations"][kPreDelete].IsNull() && metadata["labels"][kPreDelete].IsNull()) {
    return nullptr;
  }
  for (const api::Kind* kind : {&api::kBatchJob, &api::kPod}) {
    if (manifest["kind"].Text() == kind->name &&
        manifest["apiVersion"].Text() == kind->ApiVersion()) {
      return kind;
    }
  }
  return nullptr;
}

}  // namespace

Json WithholdHooks(Json& work_spec) {
  Json hook_spec;
  Json others = Json::Array();
  for (Json& manifest : work_spec.At("workload").At("manifests").Items()) {
    const api::Kind* kind = HookKind(manifest);
    if (kind == nullptr) {
      others.Push(std::move(manifest));
      continue;
    }
    for (const char* field : {"executor", "manifestConfigs"}) {
      if (hook_spec[field].IsNull() && !work_spec[field].Empty())
        hook_spec.At(field) = work_spec[field];
    }
    rollout::AddFeedbackRule(hook_spec, manifest, *kind, {{"type", "WellKnownStatus"}});
    if (kind == &api::kBatchJob) {
      const Json path{{"name", "berthFailed"},
                      {"path", R"(.status.conditions[?(@.type=="Failed")].status)"}};
      rollout::AddFeedbackRule(hook_spec, manifest, *kind,
                               {{"type", "JSONPaths"}, {"jsonPaths", Json::Array({path})}});
    }
    hook_spec.At("workload").At("manifests").Push(std::move(manifest));
  }
  work_spec.At("workload").At("manifests") = std::move(others);
  return hook_spec;
}

api::Condition UnfinishedHooks(std::string why) {
  return {kHooksCompleted, false, "HookManifestIsNotCompleted", std::move(why)};
}

api::Condition JudgeHooks(const Json& hook_work) {
  const Json& applied = rollout::CurrentCondition(hook_work, "Applied");
  if (applied["status"].Text() != "True") {
    return UnfinishedHooks(applied["message"].TextOr("waiting for the cluster's link"));
  }
  for (const Json& hook : hook_work["spec"]["workload"]["manifests"].Items()) {
    const Json values = rollout::FeedbackOf(hook_work, hook);
    if (values["JobComplete"].Text() == "True" || values["PodPhase"].Text() == "Succeeded")
      continue;
    const bool failed =
        values["berthFailed"].Text() == "True" || values["PodPhase"].Text() == "Failed";
    return UnfinishedHooks(fmt::format("{} {} has {}", hook["kind"].Text(), api::Key(hook),
                                       failed ? "failed" : "not finished"));
  }
  return {kHooksCompleted, true, "HookManifestIsCompleted", "every pre-delete hook has succeeded"};
}

}  // namespace berth::hub::addons
