#include "api/job_manifests.h"

#include <absl/strings/str_join.h>

#include "api/object.h"

namespace berth::api {
namespace {

const std::vector<const Kind*>& AllowedKinds() {
  static const std::vector kKinds{&kVolcanoJob, &kBatchJob, &kPod,     &kPodGroup,
                                  &kConfigMap,  &kSecret,   &kService, &kPersistentVolumeClaim};
  return kKinds;
}

Status CheckClaim(const Json& spec) {
  if (spec["volumeName"].Empty() && spec["dataSourceRef"]["namespace"].Empty()) return {};
  return Invalid("a claim may name neither a volume nor a source in another namespace");
}

Status CheckTemplate(const Json& pod) {
  const Json& spec = pod["spec"];
  if (spec["priorityClassName"].Text().starts_with("system-"))
    return Invalid("the system's PriorityClasses are not for jobs");
  for (const Json& volume : spec["volumes"].Items())
    BERTH_TRY(CheckClaim(volume["ephemeral"]["volumeClaimTemplate"]["spec"]));
  return {};
}

Status CheckOfKind(const Kind* kind, const Json& manifest) {
  const Json& spec = manifest["spec"];
  if (kind == &kSecret && manifest["type"].Text().ends_with("token"))
    return Invalid("a Secret of type {} is not allowed", manifest["type"].Text());
  if (kind == &kService &&
      (spec["type"].TextOr("ClusterIP") != "ClusterIP" || !spec["externalIPs"].Empty()))
    return Invalid("a Service must be of type ClusterIP, without externalIPs");
  if (kind == &kPersistentVolumeClaim) return CheckClaim(spec);
  if (kind == &kBatchJob && spec["suspend"].IsTrue())
    return Invalid("a suspended Job would never start");
  for (const Json& volume : spec["volumes"].Items()) BERTH_TRY(CheckClaim(volume["volumeClaim"]));
  // A Volcano Job and a PodGroup name their class where a Pod does.
  BERTH_TRY(CheckTemplate(manifest));
  Json copy = manifest;
  for (const Json* pod : TemplatesOf(copy)) BERTH_TRY(CheckTemplate(*pod));
  return {};
}

}  // namespace

const Kind* KindOfManifest(const Json& manifest) {
  for (const Kind* kind : AllowedKinds()) {
    if (manifest["kind"].Text() == kind->name &&
        manifest["apiVersion"].Text() == kind->ApiVersion())
      return kind;
  }
  return nullptr;
}

Status CheckManifest(const Json& manifest, const std::string& ns) {
  const Kind* kind = KindOfManifest(manifest);
  if (!kind) {
    const std::string allowed =
        absl::StrJoin(AllowedKinds(), ", ", [](std::string* out, const Kind* each) {
          out->append(fmt::format("{} ({})", each->name, each->ApiVersion()));
        });
    return AtLine(manifest,
                  Invalid("the kind \"{}\" of apiVersion \"{}\" is not one of {}",
                          manifest["kind"].Text(), manifest["apiVersion"].Text(), allowed));
  }
  if (Name(manifest).empty()) return AtLine(manifest, Invalid("metadata.name is missing"));
  if (const Json& stated = manifest["metadata"]["namespace"]; stated.TextOr(ns) != ns) {
    return AtLine(stated, Invalid("metadata.namespace is {}, but all goes into the namespace {}",
                                  stated.Text(), ns));
  }
  return AtLine(manifest, CheckOfKind(kind, manifest));
}

bool IsReservedNamespace(const std::string& ns) {
  return ns.starts_with("kube-") || ns.starts_with("open-cluster-management") ||
         ns == kSystemNamespace;
}

std::vector<Json*> TemplatesOf(Json& manifest) {
  const Kind* kind = KindOfManifest(manifest);
  if (kind == &kPod) return {&manifest};
  if (kind == &kBatchJob) return {&manifest.At("spec").At("template")};
  std::vector<Json*> templates;
  if (kind != &kVolcanoJob) return templates;
  for (Json& task : manifest.At("spec").At("tasks").Items())
    templates.push_back(&task.At("template"));
  return templates;
}

}  // namespace berth::api
