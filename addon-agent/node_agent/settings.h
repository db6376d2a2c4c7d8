#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "addon-agent/metrics/slo_config.h"
#include "api/node_metric.h"

namespace berth::addon_agent {

// How much of the page cache counts as memory in use.
enum class PageCache : uint8_t { kNone, kHot, kAll };

// Processes outside Kubernetes, known by their cgroup.
struct HostApplication {
  std::string name;
  api::PodClass classes;
  std::string base;  // Koordinator's name for where `path` starts.
  std::string path;
};

// What one node's agent is told to measure. Whatever is wrong is named, and left at its default.
struct MeterSettings {
  // A NodeMetric's spec and a NodeSLO outrank the ConfigMap. Either may be null.
  static MeterSettings From(const Json& metric_spec, const Json& slo_spec, const SloConfig& config,
                            const StringMap& node_labels);

  Duration SamplePeriod() const;

  Duration window = 5min;
  Duration report_interval = 1min;
  std::vector<Duration> percentile_windows{5min, 10min, 30min};
  PageCache page_cache = PageCache::kNone;
  std::vector<HostApplication> applications;  // By name.
  std::vector<std::string> faults;
};

}  // namespace berth::addon_agent
