#pragma once

#include <vector>

#include "engine/node/node_metric.h"

namespace berth::addon_agent {

// The recent samples of one usage. A window reaches back from the last of them, and each sample
// weighs as much as the time that it covers.
class Series {
 public:
  // Forgets what lies further back than `keep`.
  void Add(Duration length, const engine::Compute& usage, Duration keep);

  bool Empty() const { return samples_.empty(); }
  Duration Length() const { return length_; }

  engine::Compute Average(Duration window) const;
  // For each resource, the least amount that was not exceeded for this share of the time.
  engine::Compute Percentile(Duration window, int percent) const;

 private:
  struct Sample {
    Duration length;
    engine::Compute usage;
  };

  std::vector<Sample> Last(Duration window) const;

  std::vector<Sample> samples_;
  Duration length_{};
};

}  // namespace berth::addon_agent
