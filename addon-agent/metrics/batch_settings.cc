#include "addon-agent/metrics/batch_settings.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <cmath>

#include "api/common_fields.h"
#include "api/node_metric.h"
#include "api/object.h"
#include "base/spelling.h"

namespace berth::addon_agent {
namespace {

const std::string kPrefix = "node.koordinator.sh/";

struct Names {
  const char* reclaim;
  const char* most;
  const char* policy;
  const char* reclaim_label;
};
constexpr std::array kNames{Names{"cpuReclaimThresholdPercent", "batchCPUThresholdPercent",
                                  "cpuCalculatePolicy", "cpu-reclaim-ratio"},
                            Names{"memoryReclaimThresholdPercent", "batchMemoryThresholdPercent",
                                  "memoryCalculatePolicy", "memory-reclaim-ratio"}};

// The node agent reads those that start with "metric".
bool IsRead(const std::string& name) {
  for (const Names& names : kNames) {
    if (name == names.reclaim || name == names.most || name == names.policy) return true;
  }
  constexpr std::array kOthers{"enable",
                               "degradeTimeMinutes",
                               "updateTimeThresholdSeconds",
                               "resourceDiffThreshold",
                               "metricAggregateDurationSeconds",
                               "metricReportIntervalSeconds",
                               "metricAggregatePolicy",
                               "metricMemoryCollectPolicy"};
  return std::ranges::count(kOthers, name) > 0;
}

Result<Json> JsonAnnotation(const Json& node, const char* name) {
  const std::string& text = api::Annotation(node, kPrefix + name);
  if (text.empty()) return Json();
  BERTH_ASSIGN(Json value, Within(kPrefix + name, Json::Parse(text)));
  if (!value.IsObject()) return Invalid("{}{} must be a JSON object", kPrefix, name);
  return value;
}

Status ReadRatio(const std::string& name, const std::string& text, double most, double& value) {
  if (text.empty() || (absl::SimpleAtod(text, &value) && value >= 0 && value <= most)) return {};
  return Invalid("{} must be a number from 0 to {}", name, most);
}

Status ReadResource(const Json& given, const Json& node, const Names& names,
                    BatchSettings::Resource& resource) {
  constexpr int64_t kMostPercent = 1000;
  BERTH_TRY(ReadWhole(given, names.reclaim, 0, kMostPercent, resource.reclaim_percent));
  BERTH_TRY(ReadWhole(given, names.most, 0, kMostPercent, resource.most_percent));
  const std::string label = kPrefix + names.reclaim_label;
  double ratio = -1;
  BERTH_TRY(ReadRatio(label, api::Label(node, label), kMostPercent / 100., ratio));
  // 0.29 is 28.999... hundredths in binary.
  if (ratio >= 0) resource.reclaim_percent = std::llround(ratio * 1e8) / 1'000'000;

  const std::vector<std::string> policies{"usage", "maxUsageRequest", "request"};
  const std::string policy = given[names.policy].TextOr("usage");
  const auto found = std::ranges::find(policies, policy);
  if (found == policies.end()) return Unknown(names.policy, policy, policies);
  resource.policy = static_cast<BatchSettings::Policy>(found - policies.begin());
  return {};
}

// Of a list such as "0-3,8".
Result<int64_t> CountCpus(const std::string& list) {
  int64_t count = 0;
  for (const absl::string_view range : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::vector<std::string> ends = absl::StrSplit(range, '-');
    int32_t first = 0;
    int32_t last = 0;
    if (ends.size() > 2 || !absl::SimpleAtoi(ends.front(), &first) ||
        !absl::SimpleAtoi(ends.back(), &last) || last < first)
      return Invalid("{}reservation: reservedCPUs must be a list such as 0-3,8", kPrefix);
    count += int64_t{last} - first + 1;
  }
  return count;
}

Status ReadAnnotations(const Json& node, BatchSettings& settings) {
  Status problem;
  BERTH_ASSIGN(const Json reservation, JsonAnnotation(node, "reservation"));
  settings.reserved = api::DecodeCompute(reservation["resources"], problem);
  BERTH_TRY(Within(kPrefix + "reservation", problem));
  BERTH_ASSIGN(const int64_t cpus, CountCpus(reservation["reservedCPUs"].Text()));
  if (cpus > 0) settings.reserved.cpu = cpus * 1000;

  BERTH_ASSIGN(const Json others, JsonAnnotation(node, "thirdPartyAllocations"));
  engine::Totals taken;
  for (const Json& entry : others["allocations"].Items()) {
    if (entry["priority"].Text() == "koord-batch")
      taken.Add(engine::Count(api::DecodeQuantities(entry["resources"], problem)));
  }
  BERTH_TRY(Within(kPrefix + "thirdPartyAllocations", problem));
  for (const engine::ComputePart& part : engine::kComputeParts)
    settings.third_party.*part.amount = taken[part.batch_name];

  const std::string ratio = kPrefix + "cpu-normalization-ratio";
  return ReadRatio(ratio, api::Annotation(node, ratio), 100, settings.cpu_normalization);
}

}  // namespace

Result<BatchSettings> BatchSettings::For(const Json& node, const SloSection& colocation) {
  BERTH_ASSIGN(Json given, colocation.For(node["metadata"]["labels"].Map()));
  BERTH_ASSIGN(const Json own, JsonAnnotation(node, "colocation-strategy"));
  Overlay(given, own);
  BatchSettings settings;
  for (const auto& [name, value] : given.Members()) {
    if (!IsRead(name)) settings.ignored.push_back(name);
  }
  const std::string enable = given["enable"].TextOr("false");
  if (enable == "false") return settings;
  if (enable != "true") return Invalid("enable must be true or false");

  settings.enabled = true;
  for (size_t index = 0; index < kNames.size(); ++index)
    BERTH_TRY(ReadResource(given, node, kNames[index], settings.resources[index]));
  if (Policy& cpu = settings.resources[0].policy; cpu == Policy::kRequest) cpu = Policy::kUsage;
  BERTH_TRY(ReadWhole(given, "degradeTimeMinutes", 1, 1'000'000, settings.degrade_minutes));
  BERTH_TRY(ReadWhole(given, "updateTimeThresholdSeconds", 1, 1'000'000, settings.update_seconds));
  BERTH_TRY(ReadRatio("resourceDiffThreshold", given["resourceDiffThreshold"].Text(), 1,
                      settings.least_change));
  BERTH_TRY(ReadAnnotations(node, settings));
  return settings;
}

std::vector<std::string> BatchSettings::Faults(const Result<BatchSettings>& settings) {
  if (!settings.ok()) return {"no batch resources are offered: " + Message(settings.status())};
  std::vector<std::string> faults = settings->ignored;
  for (std::string& fault : faults) fault.insert(0, "Berth does not act on ");
  return faults;
}

}  // namespace berth::addon_agent
