#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "base/json.h"
#include "engine/fleet/idle_scores.h"
#include "engine/node/node_metric.h"

namespace berth::addon_agent {

// What the agent reads of a NodeMetric, whoever wrote it.
struct Measurement {
  struct Pod {
    engine::Compute usage;
    std::string priority;
  };

  static Measurement Decode(const Json& object, Time now);

  std::string node;
  std::string own_uid;  // Empty unless Berth created the object.
  Time updated;         // As old as can be, if the status is empty or not credible.
  std::optional<engine::Compute> total;
  engine::Compute system;
  engine::Compute high_priority_applications;
  std::map<std::string, Pod> pods;
  std::optional<int64_t> idle_gpu_percent;  // Summed over the cards, if any is measured.
};

struct MeasuredNode {
  engine::Compute capacity;
  const Measurement& measurement;
};

// Empty if no measurement is current.
engine::IdleAmounts SumIdle(std::span<const MeasuredNode> nodes, Time now);

// Within 2%. Usage never stands still, and each change of an amount is a write on the hub.
bool NearlyEqual(const engine::IdleAmounts& a, const engine::IdleAmounts& b);

}  // namespace berth::addon_agent
