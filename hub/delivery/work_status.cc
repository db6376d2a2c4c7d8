#include "hub/delivery/work_status.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

#include "api/fleet.pb.h"
#include "api/ocm_names.h"

namespace berth::hub {

namespace {

// Whatever made the work would make it again, and so run it again.
bool HasOwner(const Json& work) {
  return !work["metadata"]["ownerReferences"].Empty() ||
         !api::Label(work, api::kAddOnNameLabel).empty() ||
         !api::Label(work, "work.open-cluster-management.io/manifestworkreplicaset").empty();
}

const Json& LifetimeOf(const Json& work) {
  return work["spec"]["deleteOption"]["ttlSecondsAfterFinished"];
}

std::string Identity(const Json& meta) {
  return Json::Array({meta["group"], meta["kind"], meta["namespace"], meta["name"]}).Dump();
}

// Exactly these conditions, with the transition times that they had.
Json Replace(const Json& earlier, const std::vector<api::Condition>& conditions, const Json& work,
             Time now) {
  Json holder{{"metadata", {{"generation", api::Generation(work)}}}};
  for (const api::Condition& condition : conditions) {
    const Json& known = earlier.Find("type", condition.type);
    if (!known.IsNull()) holder.At("status").At("conditions").Push(known);
  }
  return api::WithConditions(holder, conditions, now);
}

std::vector<api::Condition> ConditionsOf(const v1::ManifestReport& manifest) {
  const bool applied = manifest.problem().empty();
  const std::string failure =
      manifest.problem_reason().empty() ? "AppliedManifestFailed" : manifest.problem_reason();
  std::vector<api::Condition> conditions{
      {"Applied", applied, applied ? "AppliedManifestComplete" : failure, manifest.problem()}};
  for (const v1::Condition& condition : manifest.conditions()) {
    conditions.push_back({condition.type(),
                          condition.has_status() ? std::optional(condition.status()) : std::nullopt,
                          condition.reason(), condition.message()});
  }
  return conditions;
}

// The manifests for which a condition is not true.
std::vector<std::string> Lacking(const v1::WorkReport& report, const std::string& type) {
  std::vector<std::string> names;
  for (const v1::ManifestReport& manifest : report.manifests()) {
    if (type != "Available" && std::ranges::count(manifest.ruled_conditions(), type) == 0) continue;
    const bool holds = std::ranges::any_of(manifest.conditions(), [&](const v1::Condition& c) {
      return c.type() == type && c.status();
    });
    if (!holds) names.push_back(manifest.kind() + " " + manifest.name());
  }
  return names;
}

std::vector<api::Condition> Summarize(const Json& work, const v1::WorkReport& report) {
  std::vector<std::string> problems;
  if (!report.problem().empty()) problems.push_back(report.problem());
  std::set<std::string> ruled;
  for (const v1::ManifestReport& manifest : report.manifests()) {
    ruled.insert(manifest.ruled_conditions().begin(), manifest.ruled_conditions().end());
    if (manifest.problem().empty()) continue;
    problems.push_back(
        fmt::format("{} {}: {}", manifest.kind(), manifest.name(), manifest.problem()));
  }
  std::vector<api::Condition> conditions;
  for (const std::string& type : ruled) {
    const std::vector<std::string> lacking = Lacking(report, type);
    conditions.push_back({type, lacking.empty(), "ConditionRulesAggregated",
                          lacking.empty() ? "" : "not true of " + absl::StrJoin(lacking, ", ")});
  }
  conditions.push_back(problems.empty()
                           ? api::Condition{"Applied", true, "AppliedManifestWorkComplete",
                                            "every manifest is applied"}
                           : api::Condition{"Applied", false, "AppliedManifestWorkFailed",
                                            absl::StrJoin(problems, "; ")});
  if (const std::vector<std::string> missing = Lacking(report, "Available"); !missing.empty()) {
    conditions.push_back({"Available", false, "ResourcesNotAvailable",
                          "not available: " + absl::StrJoin(missing, ", ")});
  } else if (report.manifests().empty() && !problems.empty()) {
    conditions.push_back({"Available", false, "ResourcesNotAvailable", report.problem()});
  } else {
    conditions.push_back({"Available", true, "ResourcesAvailable", "every object exists"});
  }
  std::vector<std::string> ignored(report.ignored_fields().begin(), report.ignored_fields().end());
  if (!LifetimeOf(work).IsNull() && HasOwner(work)) {
    ignored.emplace_back("spec.deleteOption.ttlSecondsAfterFinished in a work that has an owner");
  }
  conditions.push_back(SupportCondition(ignored));
  return conditions;
}

}  // namespace

Json WorkStatus(const Json& work, const v1::WorkReport& report, Time now) {
  std::map<std::string, Json> earlier;
  for (const Json& entry : work["status"]["resourceStatus"]["manifests"].Items()) {
    earlier.emplace(Identity(entry["resourceMeta"]), entry);
  }
  Json manifests = Json::Array();
  for (const v1::ManifestReport& manifest : report.manifests()) {
    const Json meta{{"ordinal", manifests.Items().size()},
                    {"group", manifest.group()},
                    {"version", manifest.version()},
                    {"kind", manifest.kind()},
                    {"resource", manifest.resource()},
                    {"namespace", manifest.ns()},
                    {"name", manifest.name()}};
    const Json& before = earlier[Identity(meta)];
    Json& entry = manifests.Push(
        {{"resourceMeta", meta},
         {"conditions", Replace(before["conditions"], ConditionsOf(manifest), work, now)}});
    const Json values =
        Json::Parse(manifest.feedback_json()).value_or(before["statusFeedback"]["values"]);
    if (!values.Empty()) entry.At("statusFeedback").At("values") = values;
  }
  return {{"conditions", Replace(work["status"]["conditions"], Summarize(work, report), work, now)},
          {"resourceStatus", {{"manifests", manifests}}}};
}

std::optional<Time> ExpiryOf(const Json& work) {
  constexpr int64_t kCentury = 100LL * 365 * 86400;
  const std::optional<int64_t> seconds = LifetimeOf(work).Integer();
  const Json& complete = api::FindCondition(work, "Complete");
  const std::optional<Time> since = ParseTime(complete["lastTransitionTime"].Text());
  if (!seconds || !since || HasOwner(work) || complete["status"].Text() != "True" ||
      complete["observedGeneration"].Integer() != api::Generation(work)) {
    return {};
  }
  return *since + std::chrono::seconds(std::clamp<int64_t>(*seconds, 0, kCentury));
}

api::Condition SupportCondition(const std::vector<std::string>& unsupported) {
  if (unsupported.empty()) return {"Supported", true, "AllFieldsSupported", ""};
  return {"Supported", false, "UnsupportedFields",
          "Berth does not act on " + absl::StrJoin(unsupported, ", ")};
}

}  // namespace berth::hub
