#include "hub/fleet_jobs/job_work.h"

#include "api/fleet_job.h"
#include "api/job_manifests.h"
#include "api/object.h"
#include "api/ocm_names.h"
#include "api/workload.h"

namespace berth::hub {
namespace {

// By the name of each value.
StringMap StatusPathsOf(const api::Kind* kind) {
  if (kind == &api::kPod) return {{"phase", ".status.phase"}};
  if (kind == &api::kVolcanoJob) return {{"phase", ".status.state.phase"}};
  if (kind != &api::kBatchJob) return {};
  return {{"complete", R"(.status.conditions[?(@.type=="Complete")].status)"},
          {"failed", R"(.status.conditions[?(@.type=="Failed")].status)"},
          {"succeeded", ".status.succeeded"}};
}

Json ConfigOf(const api::Kind& kind, const Json& manifest) {
  Json config{{"resourceIdentifier",
               {{"group", kind.group},
                {"resource", kind.plural},
                {"namespace", api::Namespace(manifest)},
                {"name", api::Name(manifest)}}},
              {"updateStrategy", {{"type", "CreateOnly"}}}};
  Json paths;
  for (const auto& [name, path] : StatusPathsOf(&kind))
    paths.Push({{"name", name}, {"path", path}});
  if (!paths.IsNull())
    config.At("feedbackRules").Push({{"type", "JSONPaths"}, {"jsonPaths", paths}});
  // So that OCM's agent does not make a finished one again.
  if (&kind == &api::kPod || &kind == &api::kBatchJob)
    config.At("conditionRules").Push({{"type", "WellKnownConditions"}, {"condition", "Complete"}});
  return config;
}

Json Prepare(Json manifest, const Json& job) {
  manifest.Erase("status");
  const Json stated = manifest["metadata"];
  Json& metadata = manifest.At("metadata") = {{"name", stated["name"]},
                                              {"namespace", api::Namespace(job)},
                                              {"annotations", stated["annotations"]}};
  if (!stated["labels"].Empty()) metadata.At("labels") = stated["labels"];
  // What was left behind could still run while the job is placed elsewhere.
  metadata.At("annotations").Erase(api::kDeletionOrphanAnnotation);
  metadata.At("annotations").At("berth.sh/create-once") = "true";
  for (Json* pod : api::TemplatesOf(manifest))
    pod->At("metadata").At("labels").At(api::kClaimLabel) = api::AttemptName(job);
  return manifest;
}

// Berth's link does this by itself.
void AddNamespace(const std::string& ns, Json& spec) {
  Json manifest = api::NewObject(api::kNamespace, "", ns);
  manifest.At("metadata").At("labels").At("pod-security.kubernetes.io/enforce") = "baseline";
  const Json config = spec.At("manifestConfigs").Push(ConfigOf(api::kNamespace, manifest));
  spec.At("workload").At("manifests").Push(manifest);
  spec.At("deleteOption") = {
      {"propagationPolicy", "SelectivelyOrphan"},
      {"selectivelyOrphans", {{"orphaningRules", Json::Array({config["resourceIdentifier"]})}}}};
}

bool IsReadOnly(const Json& work) {
  return std::ranges::any_of(work["spec"]["manifestConfigs"].Items(), [](const Json& config) {
    return config["updateStrategy"]["type"].Text() == "ReadOnly";
  });
}

// Berth's link says so. OCM's agent only finds it missing after it was applied.
bool HasVanished(const Json& work, const Json& conditions) {
  const Json& available = conditions.Find("type", "Available");
  return available["reason"].Text() == "Vanished" ||
         (IsReadOnly(work) && available["status"].Text() == "False" &&
          api::FindCondition(work, "Available")["observedGeneration"].Integer() ==
              api::Generation(work));
}

}  // namespace

Json WorkOf(const Json& job, bool beside_ocm) {
  Json work =
      api::NewObject(api::kManifestWork, job["status"]["cluster"].Text(), api::AttemptName(job));
  work.At("metadata").At("annotations").At(kFleetJobAnnotation) = api::Key(job);
  // From the start, since its going is the proof that nothing of it is left.
  work.At("metadata").At("finalizers").Push(api::kWorkFinalizer);
  Json& spec = work.At("spec");
  if (beside_ocm) AddNamespace(api::Namespace(job), spec);
  // What the pods need is there before them.
  for (const bool runs : {false, true}) {
    for (const Json& stated : job["spec"]["manifests"].Items()) {
      const api::Kind* kind = api::KindOfManifest(stated);
      if (StatusPathsOf(kind).empty() == runs) continue;
      const Json manifest = spec.At("workload").At("manifests").Push(Prepare(stated, job));
      spec.At("manifestConfigs").Push(ConfigOf(*kind, manifest));
    }
  }
  return work;
}

Json ReadOnlyPatch(const Json& work) {
  if (!api::HasTrueCondition(work, "Applied") || IsReadOnly(work)) return {};
  Json configs = work["spec"]["manifestConfigs"];
  for (Json& config : configs.Items()) config.At("updateStrategy") = {{"type", "ReadOnly"}};
  return {{"spec", {{"manifestConfigs", configs}}}};
}

Progress ProgressOf(const Json& work) {
  Progress progress;
  if (const Json& applied = api::FindCondition(work, "Applied");
      applied["status"].Text() == "False")
    progress.delivery_problem = applied["message"].Text();
  const std::span<const Json> manifests = work["spec"]["workload"]["manifests"].Items();
  const auto runs = [](const Json& manifest) {
    return !StatusPathsOf(api::KindOfManifest(manifest)).empty();
  };
  progress.all = std::ranges::count_if(manifests, runs);
  for (const Json& entry : work["status"]["resourceStatus"]["manifests"].Items()) {
    const auto index = static_cast<size_t>(entry["resourceMeta"]["ordinal"].Integer().value_or(0));
    const Json& applied = entry["conditions"].Find("type", "Applied");
    progress.invalid |= applied["reason"].Text() == "Invalid";
    if (index >= manifests.size() || !runs(manifests[index])) continue;
    const auto value = [&](const char* name) -> const Json& {
      return entry["statusFeedback"]["values"].Find("name", name)["fieldValue"];
    };
    const std::string& phase = value("phase")["string"].Text();
    const bool succeeded = phase == "Succeeded" || phase == "Completed" ||
                           value("complete")["string"].Text() == "True";
    const bool failed =
        phase == "Failed" || phase == "Terminated" || value("failed")["string"].Text() == "True";
    const bool vanished = HasVanished(work, entry["conditions"]);
    progress.started |=
        succeeded || phase == "Running" || value("succeeded")["integer"].Integer() > 0;
    progress.succeeded += succeeded;
    if (succeeded) continue;
    if (!failed && !vanished) {
      progress.undelivered +=
          applied["status"].Text() == "False" && entry["statusFeedback"].Empty();
      continue;
    }
    if (progress.failed++ > 0) continue;
    progress.first_failure =
        fmt::format("{} {} {}", manifests[index]["kind"].Text(), api::Name(manifests[index]),
                    failed ? "failed" : "was deleted in the cluster");
  }
  return progress;
}

}  // namespace berth::hub
