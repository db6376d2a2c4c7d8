#include "hub/delivery/work_status.h"

#include <absl/strings/str_join.h>

#include "api/fleet.pb.h"

namespace berth::hub {

Json WorkStatus(const Json& work, const v1::WorkReport& report, Time now) {
  const auto earlier = work["status"]["resourceStatus"]["manifests"].Items();
  Json manifests = Json::Array();
  std::vector<std::string> problems;
  if (!report.problem().empty()) problems.push_back(report.problem());
  for (const v1::ManifestReport& manifest : report.manifests()) {
    const size_t ordinal = manifests.Items().size();
    const bool applied = manifest.problem().empty();
    if (!applied) {
      problems.push_back(
          fmt::format("{} {}: {}", manifest.kind(), manifest.name(), manifest.problem()));
    }
    const api::Condition condition{"Applied", applied,
                                   applied ? "AppliedManifestComplete" : "AppliedManifestFailed",
                                   manifest.problem()};
    const Json before{{"status", ordinal < earlier.size() ? earlier[ordinal] : Json()}};
    manifests.Push({{"resourceMeta",
                     {{"ordinal", ordinal},
                      {"group", manifest.group()},
                      {"version", manifest.version()},
                      {"kind", manifest.kind()},
                      {"resource", manifest.resource()},
                      {"namespace", manifest.ns()},
                      {"name", manifest.name()}}},
                    {"conditions", api::WithConditions(before, {condition}, now)}});
  }

  const bool all = problems.empty();
  const std::string message = all ? "every manifest is applied" : absl::StrJoin(problems, "; ");
  const Json conditions = api::WithConditions(
      work,
      {{"Applied", all, all ? "AppliedManifestWorkComplete" : "AppliedManifestWorkFailed", message},
       {"Available", all, all ? "ResourcesAvailable" : "ResourcesNotAvailable", message},
       SupportCondition({report.ignored_fields().begin(), report.ignored_fields().end()})},
      now);
  return {{"conditions", conditions}, {"resourceStatus", {{"manifests", manifests}}}};
}

api::Condition SupportCondition(const std::vector<std::string>& unsupported) {
  if (unsupported.empty()) return {"Supported", true, "AllFieldsSupported", ""};
  return {"Supported", false, "UnsupportedFields",
          "Berth does not act on " + absl::StrJoin(unsupported, ", ")};
}

}  // namespace berth::hub
