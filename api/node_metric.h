// Koordinator's NodeMetric, and its classes of pods.
#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "engine/node/node_metric.h"

namespace berth::api {

// The members of a card's usage. The first and the last are in percent.
inline constexpr const char* kGpuCore = "koordinator.sh/gpu-core";
inline constexpr const char* kGpuMemory = "koordinator.sh/gpu-memory";
inline constexpr const char* kGpuMemoryRatio = "koordinator.sh/gpu-memory-ratio";

// {cpu, memory}, as quantities. Whatever else the list holds is left out.
engine::Compute DecodeCompute(const Json& list, Status& problem);
Json EncodeCompute(const engine::Compute& amounts);

// Whether a node's clock is so far ahead that its report would outlast its agent.
inline bool IsFromTheFuture(Time updated, Time now) {
  return updated > now + engine::NodeMetric::kLifetime;
}

// The average is that of ten minutes if there is one. A metric without a valid usage or time is
// as old as can be.
engine::NodeMetric DecodeNodeMetric(const Json& object, Status& problem);

// The label of the NodeMetrics that Berth created.
inline constexpr const char* kMetricOwnerLabel = "app.kubernetes.io/managed-by";
bool IsBerthsMetric(const Json& object);

struct PodClass {
  bool operator==(const PodClass&) const = default;

  std::string priority;  // Such as koord-prod.
  std::string qos;       // Such as LS.
};

// `qos_class` is Kubernetes' own, such as Burstable.
PodClass ClassifyPod(const StringMap& labels, std::optional<int64_t> priority,
                     const std::string& qos_class);

// Whether a pod is that component of Koordinator, such as koordlet. Any user can label a pod, so
// the label counts only in the namespaces that are the administrator's.
bool IsKoordinator(const std::string& ns, const StringMap& labels, const std::string& component);

}  // namespace berth::api
