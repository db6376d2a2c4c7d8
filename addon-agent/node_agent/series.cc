#include "addon-agent/node_agent/series.h"

#include <algorithm>

namespace berth::addon_agent {

using engine::Compute;
using engine::ComputePart;
using engine::kComputeParts;

void Series::Add(Duration length, const Compute& usage, Duration keep) {
  samples_.push_back({length, usage});
  length_ += length;
  auto first = samples_.begin();
  for (; length_ - first->length >= keep; ++first) length_ -= first->length;
  samples_.erase(samples_.begin(), first);
}

Compute Series::Average(Duration window) const {
  const std::vector<Sample> samples = Last(window);
  const int64_t whole = std::max<int64_t>(std::min(window, length_).count(), 1);
  Compute average;
  for (const ComputePart& part : kComputeParts) {
    __int128_t sum = 0;
    for (const Sample& sample : samples)
      sum += __int128_t{sample.usage.*part.amount} * sample.length.count();
    average.*part.amount = static_cast<int64_t>((sum + whole / 2) / whole);
  }
  return average;
}

Compute Series::Percentile(Duration window, int percent) const {
  std::vector<Sample> samples = Last(window);
  Compute result;
  for (const ComputePart& part : kComputeParts) {
    std::ranges::sort(samples, {}, [&](const Sample& sample) { return sample.usage.*part.amount; });
    Duration left = std::min(window, length_) * percent / 100;
    for (auto sample = samples.begin(); sample != samples.end() && left > 0s; ++sample) {
      result.*part.amount = sample->usage.*part.amount;
      left -= sample->length;
    }
  }
  return result;
}

std::vector<Series::Sample> Series::Last(Duration window) const {
  std::vector<Sample> samples;
  for (auto sample = samples_.rbegin(); sample != samples_.rend() && window > 0s; ++sample) {
    samples.push_back({std::min(sample->length, window), sample->usage});
    window -= sample->length;
  }
  return samples;
}

}  // namespace berth::addon_agent
