#include "api/node_metric.h"

#include <algorithm>

#include "api/common_fields.h"
#include "api/object.h"

namespace berth::api {
namespace {

std::string ValueOf(const StringMap& labels, const char* key) {
  const auto found = labels.find(key);
  return found == labels.end() ? "" : found->second;
}

std::string PriorityClassOf(const StringMap& labels, int64_t priority) {
  static const std::map<int64_t, std::string> kByThousand{
      {9, "koord-prod"}, {7, "koord-mid"}, {5, "koord-batch"}, {3, "koord-free"}};
  const std::string stated = ValueOf(labels, "koordinator.sh/priority-class");
  for (const auto& [thousand, name] : kByThousand) {
    if (stated.empty() ? priority / 1000 == thousand : stated == name) return name;
  }
  return "";
}

std::string QosOf(const StringMap& labels, const std::string& qos_class) {
  std::string stated = ValueOf(labels, "koordinator.sh/qosClass");
  constexpr std::array kKnown{"SYSTEM", "LSE", "LSR", "LS", "BE"};
  if (std::ranges::count(kKnown, stated) > 0) return stated;
  if (qos_class == "BestEffort") return "BE";
  return qos_class == "Guaranteed" ? "LSR" : "LS";
}

}  // namespace

engine::Compute DecodeCompute(const Json& list, Status& problem) {
  const engine::Resources amounts = engine::Count(DecodeQuantities(list, problem));
  return {engine::AmountOf(amounts, engine::kCpu), engine::AmountOf(amounts, engine::kMemory)};
}

Json EncodeCompute(const engine::Compute& amounts) {
  return {{engine::kCpu, fmt::format("{}m", amounts.cpu)},
          {engine::kMemory, std::to_string(amounts.memory)}};
}

engine::NodeMetric DecodeNodeMetric(const Json& object, Status& problem) {
  const Json& node = object["status"]["nodeMetric"];
  const Json* list = &node["nodeUsage"]["resources"];
  for (const Json& window : node["aggregatedNodeUsages"].Items()) {
    const Json& average = window["usage"]["avg"]["resources"];
    if (ParseDuration(window["duration"].Text()) == 10min && !average.Empty()) list = &average;
  }
  Status fault;
  engine::NodeMetric metric{.average = DecodeCompute(*list, fault)};
  const Json& updated = object["status"]["updateTime"];
  const std::optional<Time> time = ParseTime(updated.Text());
  if (!time && !updated.Empty()) fault.Update(Invalid("status.updateTime is not a time"));
  if (time && fault.ok() && !list->Empty()) metric.updated = *time;
  if (const auto seconds = object["spec"]["metricCollectPolicy"]["reportIntervalSeconds"].Integer())
    metric.interval = 1s * std::clamp<int64_t>(*seconds, 1, 3600);
  problem.Update(fault);
  return metric;
}

bool IsBerthsMetric(const Json& object) { return Label(object, kMetricOwnerLabel) == "berth"; }

PodClass ClassifyPod(const StringMap& labels, std::optional<int64_t> priority,
                     const std::string& qos_class) {
  PodClass result{PriorityClassOf(labels, priority.value_or(0)), QosOf(labels, qos_class)};
  if (result.priority.empty()) result.priority = result.qos == "BE" ? "koord-batch" : "koord-prod";
  return result;
}

bool IsKoordinator(const std::string& ns, const StringMap& labels, const std::string& component) {
  return (ns == "koordinator-system" || ns == "kube-system") &&
         ValueOf(labels, "koord-app") == component;
}

}  // namespace berth::api
