#include "addon-agent/link/feedback.h"

#include <algorithm>
#include <array>

#include "addon-agent/link/json_path.h"

namespace berth::addon_agent {
namespace {

// They keep a work's status small enough to be stored.
constexpr size_t kLongestRaw = 1024;
constexpr size_t kLongestString = 16384;

struct WellKnown {
  const api::Kind* kind;
  const char* name;
  const char* path;
};

constexpr std::array<WellKnown, 10> kWellKnown{{
    {&api::kDeployment, "ReadyReplicas", ".status.readyReplicas"},
    {&api::kDeployment, "Replicas", ".status.replicas"},
    {&api::kDeployment, "AvailableReplicas", ".status.availableReplicas"},
    {&api::kDaemonSet, "NumberReady", ".status.numberReady"},
    {&api::kDaemonSet, "DesiredNumberScheduled", ".status.desiredNumberScheduled"},
    {&api::kDaemonSet, "NumberAvailable", ".status.numberAvailable"},
    {&api::kBatchJob, "JobComplete", ".status.conditions[?(@.type=='Complete')].status"},
    {&api::kBatchJob, "JobSucceeded", ".status.succeeded"},
    {&api::kPod, "PodReady", ".status.conditions[?(@.type=='Ready')].status"},
    {&api::kPod, "PodPhase", ".status.phase"},
}};

bool IsOfKind(const Json& live, const api::Kind& kind) {
  return live["apiVersion"].Text() == kind.ApiVersion() && live["kind"].Text() == kind.name;
}

Result<Json> FieldValue(const Json& value) {
  if (value.kind() == Json::Kind::kString) {
    if (value.Text().size() > kLongestString) return Invalid("is over {} bytes", kLongestString);
    return Json{{"type", "String"}, {"string", value}};
  }
  if (value.IsTrue() || value.kind() == Json::Kind::kFalse) {
    return Json{{"type", "Boolean"}, {"boolean", value}};
  }
  if (value.Integer()) return Json{{"type", "Integer"}, {"integer", value}};
  const std::string raw = value.Dump();
  if (raw.size() > kLongestRaw) return Invalid("is over {} bytes of JSON", kLongestRaw);
  return Json{{"type", "JsonRaw"}, {"jsonRaw", raw}};
}

Status ReadValue(const std::string& name, const std::string& text, const Json& live, Json& values) {
  BERTH_ASSIGN(const JsonPath path, JsonPath::Parse(text));
  Json found;
  for (const Json* value : path.Find(live)) found.Push(*value);
  // Names are the key of the list.
  if (found.Empty() || !values.Find("name", name).IsNull()) return {};
  BERTH_ASSIGN(Json value, FieldValue(found.Items().size() == 1 ? found.Items()[0] : found));
  values.Push({{"name", name}, {"fieldValue", std::move(value)}});
  return {};
}

Status ReadWellKnown(const Json& live, Json& values) {
  bool known = false;
  for (const WellKnown& field : kWellKnown) {
    if (!IsOfKind(live, *field.kind)) continue;
    known = true;
    BERTH_TRY(ReadValue(field.name, field.path, live, values));
  }
  return known ? Status() : Invalid("a {} has no well-known status", live["kind"].Text());
}

Result<bool> Holds(const Json& rule, const Json& live) {
  if (rule["type"].Text() != "WellKnownConditions") return Invalid("CEL is not supported");
  if (rule["condition"].Text() == "Complete" && IsOfKind(live, api::kBatchJob)) {
    return api::HasTrueCondition(live, "Complete") || api::HasTrueCondition(live, "Failed");
  }
  if (rule["condition"].Text() == "Complete" && IsOfKind(live, api::kPod)) {
    const std::string& phase = live["status"]["phase"].Text();
    return phase == "Succeeded" || phase == "Failed";
  }
  return Invalid("only Complete is well known, for a batch Job or a Pod");
}

}  // namespace

Feedback ReadFeedback(const Json& rules, const Json& live) {
  Feedback feedback;
  const std::string version = api::SplitApiVersion(live["apiVersion"].Text()).second;
  for (const Json& rule : rules.Items()) {
    if (rule["type"].Text() == "WellKnownStatus") {
      feedback.problem.Update(ReadWellKnown(live, feedback.values));
      continue;
    }
    for (const Json& path : rule["jsonPaths"].Items()) {
      const std::string& name = path["name"].Text();
      feedback.problem.Update(
          Within(name, path["version"].TextOr(version) == version
                           ? ReadValue(name, path["path"].Text(), live, feedback.values)
                           : Invalid("the object is in version {}", version)));
    }
  }
  return feedback;
}

std::vector<api::Condition> JudgeConditions(const Json& rules, const Json& live) {
  std::vector<api::Condition> conditions;
  for (const Json& rule : rules.Items()) {
    const std::string& type = rule["condition"].Text();
    const Result<bool> holds = Holds(rule, live);
    const api::Condition judged =
        holds.ok() ? api::Condition{type, *holds, "ConditionRuleEvaluated", rule["message"].Text()}
                   : api::Condition{type, false, "ConditionRuleInvalid", Message(holds.status())};
    const auto earlier = std::ranges::find(conditions, type, &api::Condition::type);
    if (earlier == conditions.end()) {
      conditions.push_back(judged);
    } else if (earlier->status == true) {
      *earlier = judged;
    }
  }
  return conditions;
}

}  // namespace berth::addon_agent
