#pragma once

#include <cstdint>
#include <vector>

namespace berth::engine {

struct FairClaim {
  int64_t weight = 1;
  int64_t floor = 0;
  int64_t demand = 0;
};

// Divides `total` by weight, giving each at least its floor and, above that, at most its demand.
// Shares are rounded down.
std::vector<int64_t> DivideFairly(int64_t total, const std::vector<FairClaim>& claims);

}  // namespace berth::engine
