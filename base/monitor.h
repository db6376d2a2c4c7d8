#pragma once

#include <prometheus/counter.h>
#include <prometheus/family.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <atomic>
#include <string>

namespace berth {

// What a long-running command tells its operator through /readyz and /metrics.
struct Monitor {
  prometheus::Counter& Counter(const std::string& name, const std::string& help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(metrics).Add({});
  }

  prometheus::Family<prometheus::Gauge>& Gauges(const std::string& name, const std::string& help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(metrics);
  }

  prometheus::Registry metrics;
  std::atomic<bool> ready = false;
};

}  // namespace berth
