#pragma once

#include <vector>

#include "engine/packing/mix.h"

namespace berth::engine {

// The outline of a mix: for each accelerator, how its pods' cards, CPU and memory are distributed.
class Digest {
 public:
  Digest() = default;
  explicit Digest(const Mix& mix);

  // Whether more than a twentieth of the cards asked for would have to be asked for otherwise.
  bool DiffersFrom(const Digest& other) const;

 private:
  std::vector<std::vector<double>> histograms_;  // Empty for an accelerator without samples.
};

}  // namespace berth::engine
