#pragma once

#include <array>
#include <string>
#include <vector>

#include "addon-agent/metrics/slo_config.h"
#include "engine/node/node_metric.h"

namespace berth::addon_agent {

// How much of one node is offered to batch pods.
struct BatchSettings {
  // What the pods of higher priority are charged.
  enum class Policy : uint8_t { kUsage, kMaxUsageRequest, kRequest };
  struct Resource {
    int64_t reclaim_percent = 0;
    int64_t most_percent = -1;  // Negative for no cap.
    Policy policy = Policy::kUsage;
  };

  // From the ConfigMap, and the node's labels and annotations.
  static Result<BatchSettings> For(const Json& node, const SloSection& colocation);
  // Why they are refused, or which of them have no effect.
  static std::vector<std::string> Faults(const Result<BatchSettings>& settings);

  bool enabled = false;
  std::array<Resource, 2> resources{{{60}, {65}}};  // In the order of kComputeParts.
  int64_t degrade_minutes = 15;
  int64_t update_seconds = 300;
  double least_change = 0.1;
  engine::Compute reserved;
  double cpu_normalization = 1;
  engine::Compute third_party;
  std::vector<std::string> ignored;  // The settings that Berth does not act on.
};

}  // namespace berth::addon_agent
