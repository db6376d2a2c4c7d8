#pragma once

#include <optional>
#include <string>
#include <utility>

#include "api/node_metric.h"
#include "base/time.h"

namespace berth::addon_agent {

// Tells from a NodeMetric's updateTime whether some other program keeps its status.
class Authorship {
 public:
  bool IsTaken(const Json& metric, Duration report_interval, Time now) {
    const std::string& stamp = metric["status"]["updateTime"].Text();
    // What stands in Berth's own object at the start is from the last run.
    if (!seen_) seen_ = api::IsBerthsMetric(metric) ? stamp : "";
    if (stamp == sent_) seen_ = stamp;
    const Duration silence = 3 * std::max<Duration>(report_interval, 1min);
    return stamp != *seen_ && std::chrono::abs(now - ParseTime(stamp).value_or(Time())) < silence;
  }

  // Call before the write, which may succeed without an answer.
  void Sending(std::string stamp) { sent_ = std::move(stamp); }

 private:
  std::optional<std::string> seen_;
  std::string sent_;
};

}  // namespace berth::addon_agent
