#pragma once

#include <array>
#include <cstdint>

#include "base/time.h"

namespace berth::engine {

// The two resources whose use is measured, in thousandths of a core and in bytes.
struct Compute {
  bool operator==(const Compute&) const = default;

  int64_t cpu = 0;
  int64_t memory = 0;
};

// One of them, for code that treats both alike.
struct ComputePart {
  int64_t Compute::*amount;
  const char* name;
  const char* batch_name;  // What a batch pod requests instead, in the same unit.
};
inline constexpr std::array kComputeParts{
    ComputePart{&Compute::cpu, "cpu", "kubernetes.io/batch-cpu"},
    ComputePart{&Compute::memory, "memory", "kubernetes.io/batch-memory"}};

// What a node was last measured to use.
struct NodeMetric {
  // For this long a measurement says something about the present.
  static constexpr Duration kLifetime = 5min;

  bool operator==(const NodeMetric&) const = default;

  Time updated;
  Duration interval = 1min;  // Between reports.
  Compute average;
};

}  // namespace berth::engine
