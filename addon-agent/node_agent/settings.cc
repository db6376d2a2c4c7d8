#include "addon-agent/node_agent/settings.h"

#include <algorithm>
#include <filesystem>

#include "base/spelling.h"

namespace berth::addon_agent {
namespace {

Status ReadSeconds(const Json& policy, const char* name, Duration& value) {
  int64_t seconds = value / 1s;
  BERTH_TRY(ReadWhole(policy, name, 1, 3600, seconds));
  value = 1s * seconds;
  return {};
}

Status ReadWindows(const Json& policy, const char* name, std::vector<Duration>& windows) {
  const Json& given = policy[name]["durations"];
  if (given.IsNull()) return {};
  std::vector<Duration> read;
  for (const Json& text : given.Items()) read.push_back(ParseDuration(text.Text()).value_or(0s));
  const auto wrong = [](Duration window) { return window < 1s || window > 24h; };
  if (given.kind() != Json::Kind::kArray || read.size() > 10 || std::ranges::any_of(read, wrong))
    return Invalid("{}.durations must be a list of at most 10 durations from 1s to 24h", name);
  windows = std::move(read);
  return {};
}

Status ReadPageCache(const Json& policy, const char* name, PageCache& value) {
  if (policy[name].Empty()) return {};
  const std::vector<std::string> names{"usageWithoutPageCache", "usageWithHotPageCache",
                                       "usageWithPageCache"};
  const auto found = std::ranges::find(names, policy[name].Text());
  if (found == names.end()) return Unknown(name, policy[name].Text(), names);
  value = static_cast<PageCache>(found - names.begin());
  return {};
}

Status RequireOneOf(const Json& entry, const char* field, const std::vector<std::string>& valid) {
  const std::string& given = entry[field].Text();
  return given.empty() || std::ranges::count(valid, given) > 0 ? Status()
                                                               : Unknown(field, given, valid);
}

Result<HostApplication> DecodeApplication(const Json& entry) {
  BERTH_TRY(RequireKnownFields(entry, {"name", "priority", "qos", "cgroupPath", "strategy"}));
  BERTH_TRY(
      RequireOneOf(entry, "priority", {"koord-prod", "koord-mid", "koord-batch", "koord-free"}));
  BERTH_TRY(RequireOneOf(entry, "qos", {"SYSTEM", "LSE", "LSR", "LS", "BE"}));
  HostApplication application{entry["name"].Text(),
                              {entry["priority"].Text(), entry["qos"].Text()}};
  if (application.name.empty()) return Invalid("it has no name");

  std::string path = application.name;
  if (const Json& given = entry["cgroupPath"]; !given.IsNull()) {
    BERTH_TRY(RequireKnownFields(given, {"base", "parentDir", "relativePath"}));
    application.base = given["base"].Text();
    path = given["parentDir"].Text() + "/" + given["relativePath"].Text();
  } else if (application.classes.qos == "BE") {
    path = "host-best-effort/" + path;
  } else if (application.classes.qos.starts_with("LS")) {
    path = "host-latency-sensitive/" + path;
  }
  for (const std::filesystem::path& part : std::filesystem::path(path).relative_path()) {
    if (part == "..") return Invalid("its cgroup's path must not hold \"..\"");
    if (!part.empty() && part != ".") application.path += "/" + part.string();
  }
  if (application.path.empty()) return Invalid("cgroupPath names no cgroup of its own");
  return application;
}

}  // namespace

MeterSettings MeterSettings::From(const Json& metric_spec, const Json& slo_spec,
                                  const SloConfig& config, const StringMap& node_labels) {
  MeterSettings settings;
  const auto check = [&](const Status& status) {
    if (!status.ok()) settings.faults.push_back(Message(status));
  };
  const auto section = [&](const SloSection& wanted) {
    const Result<Json> given = wanted.For(node_labels);
    check(given.status());
    return given.value_or(Json());
  };
  const auto read_policy = [&](const Json& policy, const std::array<const char*, 4>& names) {
    check(ReadSeconds(policy, names[0], settings.window));
    check(ReadSeconds(policy, names[1], settings.report_interval));
    check(ReadWindows(policy, names[2], settings.percentile_windows));
    check(ReadPageCache(policy, names[3], settings.page_cache));
  };
  read_policy(section(config.colocation),
              {"metricAggregateDurationSeconds", "metricReportIntervalSeconds",
               "metricAggregatePolicy", "metricMemoryCollectPolicy"});
  read_policy(metric_spec["metricCollectPolicy"],
              {"aggregateDurationSeconds", "reportIntervalSeconds", "nodeAggregatePolicy",
               "nodeMemoryCollectPolicy"});

  const Json shared = section(config.host_applications);
  if (!shared.IsNull())
    check(Within(config.host_applications.key(), RequireKnownFields(shared, {"applications"})));
  std::map<std::string, const Json*> entries;
  for (const Json* list : {&shared["applications"], &slo_spec["hostApplications"]}) {
    if (!list->IsNull() && list->kind() != Json::Kind::kArray)
      check(Invalid("host applications must be given as a list"));
    for (const Json& entry : list->Items()) entries[entry["name"].Text()] = &entry;
  }
  for (const auto& [name, entry] : entries) {
    const auto application = Within("host application " + name, DecodeApplication(*entry));
    check(application.status());
    if (application.ok()) settings.applications.push_back(*application);
  }
  return settings;
}

Duration MeterSettings::SamplePeriod() const {
  // The second term bounds the samples that are kept of each pod.
  return std::max<Duration>(std::min<Duration>({10s, report_interval, window}), window / 360);
}

}  // namespace berth::addon_agent
