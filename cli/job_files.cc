#include "cli/job_files.h"

#include <absl/strings/str_join.h>

#include "api/fleet_job.h"
#include "api/job_manifests.h"
#include "api/object.h"
#include "api/placement.h"
#include "api/workload.h"
#include "cli/documents.h"

namespace berth::cli {
namespace {

Status Check(const Json& object) {
  const std::string place = object["kind"].Text() + " " + api::Name(object);
  if (api::Name(object).empty()) return AtLine(object, Invalid("metadata.name is missing"));
  if (IsOfKind(object, api::kFleetJob))
    return Within(place, api::DecodeFleetJob(object, {}).status());
  if (!IsOfKind(object, api::kPlacement)) return {};
  return Within(place, api::HasWorkload(object) ? api::DecodeApplication(object).status()
                                                : api::DecodePlacement(object).status());
}

// It takes its name from the Job or the gang, and its namespace from the first that states one.
Json JobCarrying(const Json& manifests, std::string ns) {
  const auto precedence = [](const Json& manifest) {
    const api::Kind* kind = api::KindOfManifest(manifest);
    const std::vector order{&api::kVolcanoJob, &api::kBatchJob, &api::kPodGroup, &api::kPod};
    return std::ranges::find(order, kind) - order.begin();
  };
  const std::span<const Json> all = manifests.Items();
  const auto homed = std::ranges::find_if(
      all, [](const Json& manifest) { return !api::Namespace(manifest).empty(); });
  if (homed != all.end()) ns = api::Namespace(*homed);
  const Json& first = *std::ranges::min_element(all, {}, precedence);
  Json job = api::NewObject(api::kFleetJob, ns, first["metadata"]["name"].TextOr("job"));
  job.At("spec").At("manifests") = manifests;
  return job;
}

}  // namespace

bool IsOfKind(const Json& object, const api::Kind& kind) {
  return object["kind"].Text() == kind.name &&
         api::SplitApiVersion(object["apiVersion"].Text()).first == kind.group;
}

Result<std::vector<Json>> ReadFleetObjects(const std::vector<std::string>& paths,
                                           const std::string& ns) {
  std::vector<Json> objects;
  Json manifests;
  BERTH_TRY(ReadDocuments(paths, [&](Json& object) -> Status {
    const std::string group = api::SplitApiVersion(object["apiVersion"].Text()).first;
    if (group != api::kPlacement.group && !IsOfKind(object, api::kFleetJob)) {
      manifests.Push(std::move(object));
      return {};
    }
    if (api::Namespace(object).empty()) object.At("metadata").At("namespace") = ns;
    return Check(objects.emplace_back(std::move(object)));
  }));
  const std::string files = absl::StrJoin(paths, ", ");
  if (!manifests.Empty())
    BERTH_TRY(Within(files, Check(objects.emplace_back(JobCarrying(manifests, ns)))));
  if (objects.empty()) return Invalid("there is no job in {}", files);
  return objects;
}

Result<Json> ReadJob(const std::vector<std::string>& paths, const std::string& ns) {
  BERTH_ASSIGN(std::vector<Json> objects, ReadFleetObjects(paths, ns));
  std::stable_partition(objects.begin(), objects.end(),
                        [](const Json& object) { return IsOfKind(object, api::kFleetJob); });
  Json& first = objects.front();
  const bool is_job = IsOfKind(first, api::kFleetJob);
  if (objects.size() == 1 && (is_job || IsOfKind(first, api::kPlacement))) return first;
  if (objects.size() > 2 || !is_job || !IsOfKind(objects.back(), api::kPlacement) ||
      !first["spec"]["placement"].IsNull()) {
    return Invalid(
        "{}: expected one FleetJob, or the objects of one job, and at most one Placement",
        absl::StrJoin(paths, ", "));
  }
  first.At("spec").At("placement") = objects.back()["spec"];
  BERTH_TRY(Check(first));
  return first;
}

}  // namespace berth::cli
