#include "addon-agent/metrics/measurement.h"

#include <algorithm>

#include "api/node_metric.h"
#include "api/object.h"
#include "engine/resources.h"

namespace berth::addon_agent {
namespace {

using engine::Compute;

Compute Plus(const Compute& a, const Compute& b) {
  return {engine::SaturatingAdd(a.cpu, b.cpu), engine::SaturatingAdd(a.memory, b.memory)};
}

Compute LeftOf(const Compute& whole, const Compute& used) {
  return {std::max<int64_t>(whole.cpu - used.cpu, 0),
          std::max<int64_t>(whole.memory - used.memory, 0)};
}

std::optional<int64_t> IdleGpuPercent(const Json& devices) {
  std::optional<int64_t> sum;
  for (const Json& device : devices.Items()) {
    const auto busy = engine::Quantity::Parse(device["resources"][api::kGpuCore].Text());
    if (device["type"].Text() == "gpu" && busy.ok())
      sum = sum.value_or(0) + 100 - std::clamp<int64_t>(busy->Units(), 0, 100);
  }
  return sum;
}

}  // namespace

Measurement Measurement::Decode(const Json& object, Time now) {
  Status problem;
  const auto amounts = [&](const Json& usage) {
    return api::DecodeCompute(usage["resources"], problem);
  };
  const Json& status = object["status"];
  const Json& node_usage = status["nodeMetric"]["nodeUsage"];
  const Json& system_usage = status["nodeMetric"]["systemUsage"];
  Measurement result{.node = api::Name(object),
                     .own_uid = api::IsBerthsMetric(object) ? api::Uid(object) : "",
                     .idle_gpu_percent = IdleGpuPercent(node_usage["devices"])};
  Compute attributed;
  for (const Json& application : status["hostApplicationMetric"].Items()) {
    const std::string& priority = application["priority"].Text();
    const Compute usage = amounts(application["usage"]);
    attributed = Plus(attributed, usage);
    if (priority == "koord-prod" || priority == "koord-mid")
      result.high_priority_applications = Plus(result.high_priority_applications, usage);
  }
  for (const Json& pod : status["podsMetric"].Items()) {
    const Compute usage = amounts(pod["podUsage"]);
    attributed = Plus(attributed, usage);
    result.pods[pod["namespace"].Text() + "/" + pod["name"].Text()] = {usage,
                                                                       pod["priority"].Text()};
  }
  if (!node_usage["resources"].Empty()) result.total = amounts(node_usage);
  const bool has_system = !system_usage["resources"].Empty();
  // A writer that leaves it out must not make the system look idle.
  result.system =
      has_system ? amounts(system_usage) : LeftOf(result.total.value_or(Compute()), attributed);
  const Time updated = ParseTime(status["updateTime"].Text()).value_or(Time());
  if (problem.ok() && (result.total || has_system) && !api::IsFromTheFuture(updated, now))
    result.updated = updated;
  return result;
}

engine::IdleAmounts SumIdle(std::span<const MeasuredNode> nodes, Time now) {
  std::optional<Compute> idle;
  std::optional<int64_t> gpu_percent;
  for (const auto& [capacity, measured] : nodes) {
    if (!measured.total || measured.updated + engine::NodeMetric::kLifetime < now) continue;
    idle = Plus(idle.value_or(Compute()), LeftOf(capacity, *measured.total));
    if (measured.idle_gpu_percent)
      gpu_percent = gpu_percent.value_or(0) + *measured.idle_gpu_percent;
  }
  if (!idle) return {};
  engine::IdleAmounts amounts{{engine::kCpuIdle, idle->cpu}, {engine::kMemIdle, idle->memory}};
  if (gpu_percent) amounts[engine::kGpuIdle] = (*gpu_percent + 50) / 100;
  return amounts;
}

bool NearlyEqual(const engine::IdleAmounts& a, const engine::IdleAmounts& b) {
  return std::ranges::equal(a, b, [](const auto& left, const auto& right) {
    return left.first == right.first && std::abs(left.second - right.second) <= left.second / 50;
  });
}

}  // namespace berth::addon_agent
